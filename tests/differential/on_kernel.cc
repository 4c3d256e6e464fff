// Says whether it can start, and then performs each script that it reads. A script is a line of
// numbers: the subject, and for each step its four and whether it will finish.
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "weft/tests/differential/script.h"
#include "weft/tests/support/scratch_directory.h"

namespace weft::differential {
namespace {

void serve() {
  std::cout << "ready\n" << std::flush;
  unsigned count = 0;
  for (std::string line; std::getline(std::cin, line); ++count) {
    std::istringstream numbers(line);
    const auto next = [&] {
      return static_cast<std::uint8_t>(*std::istream_iterator<unsigned>(numbers));
    };
    Script script{static_cast<Subject>(next())};
    // Below the ephemeral ports, and clear of what a run just before has left in TIME_WAIT.
    Stage stage{.address = Address::loopback(20'000 + random_below(10'000))};
    stage.address.bytes[1] = 1 + random_below(250);
    stage.address.bytes[2] = count >> 8U;
    stage.address.bytes[3] = count;
    while (!(numbers >> std::ws).eof()) {
      script.steps.push_back({next(), next(), next(), next()});
      stage.will_finish.push_back(next() != 0);
    }
    const ScratchDirectory directory;
    for (const std::string& outcome : perform(script, stage)) std::cout << outcome << '\n';
    std::cout.flush();
  }
}

}  // namespace
}  // namespace weft::differential

int main() try {
  // It waits for its input without telling the runtime.
  const weft::RunResult result =
      weft::Runtime({.workers = 1, .longest_slice = {}}).run(weft::differential::serve);
  if (!result) std::cout << result.error().message << '\n';
} catch (const std::exception& exception) {
  std::cout << exception.what() << '\n';
  return 1;
}
