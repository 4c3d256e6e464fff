// Test programs, run as Bazel runs them.
#include <fstream>
#include <regex>
#include <sstream>

#include <gmock/gmock.h>

#include "weft/tests/support/process.h"
#include "weft/tests/support/scratch_directory.h"

namespace weft {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Process::End run(const std::string& name, std::vector<std::string> environment = {}) {
  environment.push_back("TEST_UNDECLARED_OUTPUTS_DIR=" + testing::TempDir());
  environment.push_back("TEST_TARGET=//examples/bank:" + name);
  return Process({"examples/bank/" + name}, environment).finish();
}

std::string capture(const std::string& text, const char* pattern) {
  std::smatch match;
  EXPECT_TRUE(std::regex_search(text, match, std::regex(pattern))) << pattern << " is not in\n"
                                                                   << text;
  return match.empty() ? "" : match.str(1);
}

std::string read_file(const std::string& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

// From the assertion to the end of the command.
std::string story(const std::string& output) {
  const std::size_t start = output.find("\n\nracy_test.cc:") + 2;
  return output.substr(start, output.find("[  FAILED  ]") - start);
}

TEST(RacyBank, ReportIsSmallAndItsCommandFailsTheSameWayEveryTime) {
  const auto [status, output] = run("racy_test");
  EXPECT_EQ(status, 1);
  EXPECT_EQ(std::ranges::count(capture(output, R"(transfers = \[(.*)\])"), ','), 1);
  EXPECT_THAT(capture(output, "Shrunk to (.*) preemption"), testing::AnyOf("1", "2"));
  EXPECT_LE(std::ranges::count(story(output), '\n'), 24);

  const std::string command = capture(output, "\n  (tools/bazel test .*)");
  EXPECT_THAT(command, AllOf(HasSubstr(" //examples/bank:racy_test "),
                             HasSubstr(" --test_sharding_strategy=disabled ")));
  const std::vector environment = {
      "TESTBRIDGE_TEST_ONLY=" + capture(command, R"(--test_filter=(\S+))"),
      capture(command, R"(--test_env=(\S+))")};
  for (int i = 0; i < 100; ++i) {
    const Process::End replay = run("racy_test", environment);
    ASSERT_EQ(replay.status, 1);
    ASSERT_EQ(story(replay.output), story(output));
  }
  EXPECT_THAT(run("bank_test", environment).output, HasSubstr("diverged at step"));
}

TEST(RacyBank, IsWhatTheReadmeShows) {
  const std::string readme = read_file("README.md");
  const std::string output = run("racy_test").output;
  EXPECT_THAT(readme, HasSubstr(story(output).substr(0, story(output).find("Replay it"))));
  EXPECT_THAT(readme, HasSubstr(capture(output, "(Bank.NeverOverdraws failed .*)")));
  EXPECT_THAT(readme, HasSubstr(capture(output, "(//examples/bank:racy_test .*)")));

  const std::string sources =
      read_file("examples/bank/bank.h") + read_file("examples/bank/racy_test.cc");
  std::istringstream code(capture(readme, "```cpp\n([^`]*)```"));
  for (std::string line; std::getline(code, line);) EXPECT_THAT(sources, HasSubstr(line));
}

TEST(RacyBank, AReplayLeavesATimelineAndAFailureThatRunsFirst) {
  const std::string replay = capture(run("racy_test").output, R"(--test_env=(\S+))");
  EXPECT_THAT(run("racy_test", {replay}).output,
              HasSubstr("bazel-testlogs/examples/bank/racy_test/test.outputs/"
                        "racy_test.Bank.NeverOverdraws.html"));
  const std::string stem = testing::TempDir() + "racy_test.Bank.NeverOverdraws";
  EXPECT_THAT(read_file(stem + ".html"), HasSubstr("lock Mutex#1"));
  EXPECT_THAT(read_file(stem + ".json"), HasSubstr("teller#2"));

  const std::string program = std::filesystem::absolute("examples/bank/racy_test");
  const ScratchDirectory directory;
  std::filesystem::create_directories("examples/bank");
  std::filesystem::copy(stem + ".weft", "examples/bank");
  EXPECT_THAT(Process({program}).finish().output, HasSubstr("failed as it was saved"));
  std::filesystem::resize_file("examples/bank/racy_test.Bank.NeverOverdraws.weft", 80);
  const auto [status, output] = Process({program}).finish();
  EXPECT_THAT(output, HasSubstr("NeverOverdraws.weft is refused: its token"));
  EXPECT_EQ(status, 1);
}

TEST(RacyBank, AReplayStopsInGdbAtAStepAndAtTheFailure) {
  const std::string replay = capture(run("racy_test").output, R"(--test_env=(\S+))");
  const std::string output = Process({"gdb", "-nx", "-batch", "-ex", "run", "-ex", "backtrace",
                                      "-ex", "continue", "-ex", "kill", "examples/bank/racy_test"},
                                     {replay, "WEFT_BREAK=9"})
                                 .finish()
                                 .output;
  if (output.contains("ptrace")) GTEST_SKIP() << "this machine refuses ptrace";
  EXPECT_THAT(output, testing::ContainsRegex(
                          "Stopped at step [0-9]+: teller.*racy_transfer.*The run fails at step"));
}

TEST(Settings, EachShardOfALongSearchHasEveryPropertyAndSeedsOfItsOwn) {
  const auto search = [](const std::string& shard) {
    const std::string output =
        run("racy_test",
            {"WEFT_JOBS=1", "WEFT_RUNS=200", "GTEST_TOTAL_SHARDS=2", "GTEST_SHARD_INDEX=" + shard})
            .output;
    return capture(output, R"(WEFT_REPLAY=(\S+))");
  };
  EXPECT_NE(search("0"), search("1"));
}

TEST(Settings, ReplayThatMatchesNoTestFails) {
  const std::string replay = capture(run("racy_test").output, R"(--test_env=(\S+))");
  const auto [status, output] = run("racy_test", {replay, "TESTBRIDGE_TEST_ONLY=No.Such"});
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, HasSubstr("WEFT_REPLAY matches no property"));
}

TEST(Settings, BadOneFailsEvenAPassingTest) {
  for (const char* setting : {"WEFT_RUN=5", "RC_PARAMS=max_success=5"}) {
    const auto [status, output] = run("bank_test", {setting});
    EXPECT_EQ(status, 1);
    EXPECT_THAT(output, HasSubstr(std::string(setting) + " is refused"));
  }
}

TEST(Settings, SeedAndRepetitionChangeTheSearch) {
  const auto seed_found = [](std::vector<std::string> environment) {
    return capture(run("racy_test", std::move(environment)).output, R"(WEFT_REPLAY=(\S+))");
  };
  const std::string usual = seed_found({});
  EXPECT_EQ(seed_found({}), usual);
  EXPECT_NE(seed_found({"WEFT_SEED=1"}), usual);
  EXPECT_NE(seed_found({"TEST_RANDOM_SEED=2"}), usual);
  const std::string random = run("racy_test", {"WEFT_SEED=random"}).output;
  EXPECT_THAT(random, HasSubstr(seed_found({capture(random, R"(Searching with (\S+))")})));
}

TEST(Settings, WidenTheSearchWithinTheTimeout) {
  EXPECT_THAT(run("bank_test", {"WEFT_RUNS=1200"}).output, HasSubstr("Made 1200 runs"));
  for (const char* endless : {"WEFT_SECONDS=1000000", "WEFT_RUNS=1000000000000"}) {
    const auto [status, output] = run("bank_test", {endless, "TEST_TIMEOUT=1"});
    EXPECT_EQ(status, 0);
    EXPECT_GE(std::stol(capture(output, R"(Made (\d+) runs)")), 1000);
  }
}

TEST(GoogleTest, ShardsAndWritesXml) {
  const std::string path = testing::TempDir() + "/report.xml";
  EXPECT_EQ(run("racy_test", {"GTEST_TOTAL_SHARDS=2", "GTEST_SHARD_INDEX=1"}).status, 0);
  EXPECT_EQ(
      run("racy_test", {"GTEST_TOTAL_SHARDS=2", "GTEST_SHARD_INDEX=0", "XML_OUTPUT_FILE=" + path})
          .status,
      1);
  EXPECT_THAT(read_file(path), AllOf(HasSubstr("failures=\"1\""), HasSubstr("WEFT_REPLAY=")));
}

}  // namespace
}  // namespace weft
