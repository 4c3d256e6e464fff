#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "weft/tests/support/matchers.h"
#include "weft/tests/support/process.h"

namespace weft {
namespace {

TEST(AMillionFibers, TakeAPageEachGiveItBackAndKeepTheirGuards) {
  SKIP_WITHOUT_IO_URING();
  constexpr int kGuardInstall = 102;
  if (madvise(nullptr, 0, kGuardInstall) != 0) GTEST_SKIP() << "it needs Linux 6.13";
  if (sysconf(_SC_PHYS_PAGES) < 2'000'000) GTEST_SKIP() << "it needs 8 GB of memory";
  Process program({"tests/end_to_end/million_fibers_opt"});
  EXPECT_THAT(std::stoi(program.read_line()), testing::AllOf(testing::Ge(4096), testing::Le(4250)));
  EXPECT_LE(std::stoi(program.read_line()), 20);
  const auto [status, output] = program.finish();
  EXPECT_EQ(status, 128 + SIGSEGV);
  EXPECT_THAT(output, testing::MatchesRegex("weft: last overflowed its stack of 256 KiB.*"
                                            "million_fibers.cc:[0-9]+\\)\n"));
}

}  // namespace
}  // namespace weft
