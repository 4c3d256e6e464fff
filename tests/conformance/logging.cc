// The log, what the runtime writes to it, and NodeLocal.
#include "weft/tests/conformance/probe.h"

namespace weft::conformance {
namespace {

// The sink, while it lives.
class Capture {
 public:
  Capture() {
    set_log_sink([this](const LogLine& line) {
      lines.push_back(line);
      has_any = true;
    });
  }
  ~Capture() { set_log_sink(nullptr); }

  std::vector<LogLine> lines;
  std::atomic<bool> has_any = false;
};

PROGRAM_TEST(Log, GivesTheSinkEachLineWithItsWriter) {
  const Capture capture;
  log(LogLevel::debug, "outside ", 1);
  on_fiber(2, [] {
    const Lab lab;
    log(LogLevel::info, "in a fiber");
    EXPECT_OK(run_in(lab.start(1), [](Probe& probe) {
      log(LogLevel::error, "in an isolate");
      return probe.note("logged");
    }));
    lab.next(1);
  })();
  std::vector<std::string> seen;
  for (const LogLine& line : capture.lines) {
    seen.push_back(line.task.substr(0, 5) + '|' + line.text);
    EXPECT_THAT(line.site.file_name(), testing::EndsWith("logging.cc"));
  }
  EXPECT_THAT(seen, ElementsAre("|outside 1", "main|in a fiber", "Probe|in an isolate"));
  EXPECT_EQ(capture.lines.at(2).level, LogLevel::error);
}

TEST(Log, TextCannotPassForAnotherLine) {
  const LogLine line{.level = LogLevel::warning, .text = "a\nb\x1b[2J\r", .task = "t"};
  EXPECT_EQ(line.to_string(), "1970-01-01T00:00:00.000000Z warning t: a\n    b [2J ");
}

TEST(Log, BlockingInASinkTraps) {
  expect_trap("only a fiber can block", on_fiber(1, [] {
                set_log_sink([](const LogLine& /*line*/) { yield(); });
                log(LogLevel::info, "line");
              }));
}

HEAVY_PROGRAM_TEST(LongSlices, AreReportedWithNameAndStack) {
  const Capture capture;
  Runtime runtime({.workers = 1, .longest_slice = 20ms});
  EXPECT_OK(runtime.spawn({.name = "hog"}, [&] {
    while (!capture.has_any) fence();
  }));
  EXPECT_EQ(problem_of(runtime.run()), "");
  ASSERT_FALSE(capture.lines.empty());
  EXPECT_EQ(capture.lines[0].level, LogLevel::warning);
  EXPECT_THAT(capture.lines[0].text,
              testing::ContainsRegex("^hog has held worker 0 for over 20 ms\n.*\\[0x"));
}

PROGRAM_TEST(NodeLocals, AreBuiltOnceAndDestroyedWithTheirVariable) {
  Census census;
  {
    NodeLocal<Census::Token> token;
    NodeLocal<Atomic<int>> count([] { return Atomic<int>(40); });
    run_beside([&] { count->fetch_add(1); }, [&] { count->fetch_add(1); });
    EXPECT_EQ(count->load(), 42);
    *token = census.token();
  }
  EXPECT_EQ(census.alive(), 0);
}

}  // namespace
}  // namespace weft::conformance
