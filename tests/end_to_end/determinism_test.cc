#include <set>

#include <gtest/gtest.h>

#include "weft/tests/support/process.h"

namespace weft {
namespace {

constexpr std::size_t kSeeds = 10'000;

Process print_traces(const std::string& suffix, std::size_t first, std::size_t count) {
  return Process(
      {"tests/end_to_end/print_traces" + suffix, std::to_string(first), std::to_string(count)});
}

TEST(Determinism, EverySeedGivesOneTrace) {
  Process first = print_traces("_opt", 0, kSeeds);
  Process second = print_traces("_opt", 0, kSeeds);
  Process unoptimised = print_traces("", 0, kSeeds);
  std::set<std::string> hashes;
  for (std::size_t seed = 0; seed < kSeeds; ++seed) {
    const std::string line = first.read_line();
    ASSERT_TRUE(line.starts_with(std::to_string(seed) + ' ')) << line;
    ASSERT_EQ(second.read_line(), line);
    ASSERT_EQ(unoptimised.read_line(), line);
    if (seed % 47 == 0) {
      ASSERT_EQ(print_traces("_opt", seed, 1).read_line(), line) << "alone in a fresh process";
    }
    hashes.insert(line.substr(line.find(' ')));
  }
  EXPECT_GT(hashes.size(), kSeeds * 8 / 10) << "the traces hardly differ";
}

}  // namespace
}  // namespace weft
