// The binaries that ship, run as a user runs them.
#include <csignal>
#include <thread>

#include "weft/tests/support/client.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/process.h"
#include "weft/tests/support/scratch_directory.h"

namespace weft {
namespace {

constexpr const char* kServer = "examples/echo/server";

class EchoServer : public testing::TestWithParam<std::tuple<bool, int>> {};

TEST_P(EchoServer, EchoesAndEndsOnSigterm) {
  SKIP_WITHOUT_IO_URING();
  const auto [with_fibers, workers] = GetParam();
  std::vector<std::string> command = {kServer, "--port", "0", "--workers", std::to_string(workers)};
  if (with_fibers) command.emplace_back("--fibers");
  Process server(command);
  const std::string greeting = server.read_line();
  ASSERT_THAT(greeting, testing::StartsWith("listening on 127.0.0.1:"));

  const Client silent(greeting);
  std::vector<std::jthread> clients;
  for (const std::size_t size : {0, 1, 16'384, 16'385, 1'000'000, 20'000'000}) {
    clients.emplace_back([&greeting, size] {
      std::string text(size, '\0');
      for (std::size_t i = 0; i < size; ++i) text[i] = static_cast<char>(i + i / 251);
      EXPECT_TRUE(Client(greeting).exchange(text) == text) << size;
    });
  }
  clients.clear();
  server.signal(SIGTERM);
  const auto [status, output] = server.finish();
  EXPECT_EQ(status, 0);
  EXPECT_EQ(output, "");
}

INSTANTIATE_TEST_SUITE_P(Styles, EchoServer,
                         testing::Combine(testing::Bool(), testing::Values(1, 3)));

TEST(ChatServer, SurvivesItsBotAndDrainsOnSigterm) {
  SKIP_WITHOUT_IO_URING();
  Process server({"examples/chat/server", "--workers", "2"});
  const std::string greeting = server.read_line();
  const Client silent(greeting);
  EXPECT_EQ(Client(greeting).exchange("/add 1 2\r\n/add x\n"),
            "* welcome\n* 3\n* no sum this time\n");
  EXPECT_THAT(server.read_line(), testing::HasSubstr("adder crashed: stoi"));
  server.signal(SIGTERM);
  EXPECT_EQ(server.finish().status, 0);
}

TEST(EchoBinary, HoldsNoTestCode) {
  const auto symbols_of = [](const char* program) {
    return Process({"nm", "--demangle", program}).finish().output;
  };
  const std::string server = symbols_of(kServer);
  const std::string test = symbols_of("examples/bank/bank_test");
  EXPECT_TRUE(server.contains("weft::uring::"));
  for (const char* test_code : {"weft::sim::", "weft::props::", " rc::", "testing::", "fmt::"}) {
    EXPECT_FALSE(server.contains(test_code)) << test_code;
    EXPECT_TRUE(test.contains(test_code)) << test_code;
  }
}

TEST(EchoBinary, NamesTheCauseWhereIoUringIsRefused) {
  const auto [status, output] = Process({"tests/support/without_io_uring", kServer}).finish();
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output,
              testing::MatchesRegex("echo: io_uring was refused [^\n]*(seccomp|sysctl)[^\n]*\n"));
}

TEST(Docs, ProgramsPrintWhatTheySay) {
  SKIP_WITHOUT_IO_URING();
  const std::string folder = std::filesystem::absolute("docs/");
  const ScratchDirectory directory;
  for (const std::string page :
       {"contexts", "diagnostics", "executions", "fibers", "io", "isolates", "supervision"}) {
    const auto [status, output] = Process({folder + page}).finish();
    EXPECT_EQ(status, 0) << page;
    EXPECT_EQ(output, "6\n") << page;
  }
}

}  // namespace
}  // namespace weft
