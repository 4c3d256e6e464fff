// What gdb and tracers see of a program.
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/process.h"

namespace weft {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kProgram = "tests/end_to_end/parked_fibers_dbg";

class Gdb : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_IO_URING();
    if (run({"run"}).contains("ptrace")) GTEST_SKIP() << "this machine refuses ptrace";
  }

  static std::string run(const std::vector<std::string>& commands) {
    std::vector<std::string> line = {"gdb", "-nx", "-batch", "-x", "tools/gdb/weft.py", kProgram};
    for (const std::string& command : commands) line.insert(line.end(), {"-ex", command});
    return Process(line).finish().output;
  }
};

TEST_F(Gdb, ListsParkedFibersWithTheirBacktraces) {
  const std::string output = run({"run", "weft-fibers", "weft-fibers -all wait", "continue"});
  EXPECT_THAT(output, ContainsRegex("\nfiber#0\\.[0-9]+\n(  [^\n]*\n)*  nap at parked_fibers.cc:8\n"
                                    "(  [^\n]*\n)*waiter\n  weft::Channel<int>[^\n]*\n"
                                    "(  [^\n]*\n)*  await_order at parked_fibers.cc:6\n"
                                    "(  [^\n]*\n)*Parked fibers: 2\nwaiter\n  weft::detail::"));
  EXPECT_THAT(output, ContainsRegex("weft_stack_entry\nParked fibers: 1\n.*exited normally"));
}

TEST_F(Gdb, WalksARunningFibersStackAndStopsAtATracepoint) {
  EXPECT_THAT(run({"break nap", "run", "backtrace", "break -probe-stap weft:park", "continue"}),
              ContainsRegex("#0 +nap .* in weft_stack_entry \\(\\)\nBreakpoint 2 .*probe::park"));
}

TEST(Binaries, HaveTracepointsAndDoNotAskForAShadowStack) {
  const std::string notes = Process({"readelf", "--notes", "tools/bench/isolates"}).finish().output;
  for (const std::string probe : {"spawn", "park", "wake", "send", "crash"}) {
    EXPECT_THAT(notes, ContainsRegex("Provider: weft\n *Name: " + probe + "\n"));
  }
  EXPECT_THAT(notes, Not(HasSubstr("SHSTK")));
}

}  // namespace
}  // namespace weft
