// The benchmarks still run, and check their own results.
#include <map>

#include "weft/tests/support/matchers.h"
#include "weft/tests/support/process.h"
#include "weft/tests/support/scratch_directory.h"

namespace weft {
namespace {

TEST(Benchmarks, OfEachOperationRunOnBothBackends) {
  SKIP_WITHOUT_IO_URING();
  for (const std::string backend : {"uring", "sim"}) {
    // The largest sizes only take time.
    const auto [status, output] =
        Process({"tools/bench/operations/" + backend, "--benchmark_min_time=0",
                 "--benchmark_filter=-/[0-9]{4,}/"})
            .finish();
    EXPECT_EQ(status, 0) << output;
    EXPECT_THAT(output, testing::HasSubstr("SelectOfTwoThereAndBack"));
  }
}

TEST(Benchmarks, LoadEachEchoServer) {
  SKIP_WITHOUT_IO_URING();
  for (const std::vector<std::string>& server :
       {std::vector<std::string>{"tools/bench/baselines/bare_echo", "echo"},
        {"tools/bench/busy_echo", "beside1"}}) {
    const auto [status, output] = Process({"tools/bench/echo_load", "--seconds", "0.05", "4", "--",
                                           server[0], server[1], "1"})
                                      .finish();
    EXPECT_EQ(status, 0) << output;
    EXPECT_THAT(output, testing::HasSubstr("p99.9"));
  }
}

TEST(Benchmarks, CheckTheirResultsAndPrintOneLine) {
  SKIP_WITHOUT_IO_URING();
  const std::vector<std::string> io = {"bulk", "accept", "udp", "read", "read-cached", "append"};
  const std::map<std::string, std::vector<std::string>> workloads = {
      {"fibers", {"yield2", "spawn", "skynet", "pingpong", "ring", "fanin", "outside", "idle1m"}},
      {"isolates",
       {"spawn", "skynet", "pingpong", "pingpong-local", "pingpong-crowded", "ring", "ring-sharded",
        "fanin", "timers", "idle1m"}},
      {"simulator", {"counter1", "counter10", "sleep10"}},
      {"harness", {"default", "pct", "isolates", "shrink", "linearize"}},
      {"baselines/bare_fibers", {"spawn", "skynet", "pingpong", "counter10"}},
      {"baselines/bare_mail",
       {"spawn", "skynet", "ring", "cacheline", "remote-pingpong", "remote-fanin"}},
      {"world", {"idle", "busy", "disk", "crashes", "crashes-memory"}},
      {"bare_io", io},
      {"fiber_io", io},
      {"isolate_io", io}};
  const std::string folder = std::filesystem::absolute("tools/bench/");
  const ScratchDirectory directory;
  for (const auto& [program, names] : workloads) {
    for (const std::string& name : names) {
      const auto [status, output] =
          Process({folder + program, name, program == "simulator" ? "1" : "2",
                   program == "world" || program == "harness" || names == io ? "50" : "1000"})
              .finish();
      EXPECT_EQ(status, 0);
      EXPECT_THAT(output,
                  testing::AllOf(
                      testing::HasSubstr(name),
                      testing::MatchesRegex("[a-z]+-[a-z]+ [-a-z0-9]+ [12] [0-9.]+ [A-Za-z/]+\n")));
    }
  }
}

}  // namespace
}  // namespace weft
