// Parks a million fibers, and prints the bytes that each holds then and after it has ended. Then
// parks as many again, of which the last overflows its stack.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "weft/runtime/fiber.h"

namespace {

constexpr long kFibers = 1'000'000;

long resident_bytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

[[gnu::noinline]] int descend(int depth) {
  const volatile int kept = depth;
  return kept < 0 ? 0 : descend(depth + 1) * kept + kept;
}

template <class Meanwhile>
void park_a_million(Meanwhile meanwhile) {
  weft::Event may_end;
  weft::TaskGroup group;
  for (long i = 0; i < kFibers; ++i) group.spawn([&] { std::ignore = may_end.wait(); });
  weft::yield();
  meanwhile();
  may_end.set();
  group.join();
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  weft::Runtime runtime({.workers = 1, .longest_slice = {}});
  const long before = resident_bytes();
  const auto print = [&] {
    std::cout << (resident_bytes() - before) / kFibers << '\n' << std::flush;
  };
  const auto await_return = [&] {
    for (int looks = 0; looks < 1000 && resident_bytes() - before > 20 * kFibers; ++looks) {
      usleep(100'000);
    }
  };
  const auto main = [&] {
    park_a_million(print);
    weft::blocking(await_return).value();  // The worker sleeps meanwhile.
    print();
  };
  runtime.run(main).value();
  runtime.run([] { park_a_million([] { weft::go({.name = "last"}, descend, 0).value(); }); })
      .value();
}
