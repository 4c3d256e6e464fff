// The echo server, with more clients than is comfortable.
#include <sys/resource.h>

#include <deque>
#include <fstream>

#include "weft/tests/support/client.h"
#include "weft/tests/support/descriptors.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/process.h"

namespace weft {
namespace {

using namespace std::chrono_literals;

constexpr rlim_t kCrowd = 10'000;

class Crowd : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_IO_URING();
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < kCrowd + 100) GTEST_SKIP() << "the hard limit on open files is too low";
    limit.rlim_cur = kCrowd + 100;
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
    std::vector<std::string> command = {"examples/echo/server", "--workers", "2"};
    if (GetParam()) command.emplace_back("--fibers");
    greeting = server.emplace(command).read_line();
    at_start = descriptors();
  }

  void TearDown() override {
    if (!server) return;
    await_descriptors(at_start);
    EXPECT_EQ(Client(greeting).exchange("still here"), "still here");
    server->signal(SIGTERM);
    const auto [status, output] = server->finish();
    EXPECT_EQ(status, 0);
    EXPECT_EQ(output, "");
  }

  std::ptrdiff_t descriptors() const { return open_descriptors(std::to_string(server->id())); }

  void await_descriptors(std::ptrdiff_t count) const {
    while (descriptors() != count) std::this_thread::sleep_for(5ms);
  }

  long resident_bytes() const {
    long pages = 0;
    std::ifstream("/proc/" + std::to_string(server->id()) + "/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  }

  std::chrono::nanoseconds cpu_time() const {
    clockid_t clock{};
    timespec time{};
    EXPECT_TRUE(clock_getcpuclockid(server->id(), &clock) == 0 && clock_gettime(clock, &time) == 0);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  rlimit limit{};
  std::optional<Process> server;
  std::string greeting;
  std::ptrdiff_t at_start = 0;
};

TEST_P(Crowd, TenThousandAreHeldWithoutBuffersAndMayReset) {
  std::deque<Client> clients;
  while (clients.size() < kCrowd) {
    clients.emplace_back(greeting).say("a");
    ASSERT_EQ(clients.back().hear(), "a");
  }
  EXPECT_EQ(descriptors(), at_start + std::ssize(clients));
  // A fiber has a page or two of stack. A buffer would be at least one page more.
  EXPECT_LT(resident_bytes() / std::ssize(clients), GetParam() ? 10'000 : 3000);
  for (const Client& client : clients) client.say("b");
  for (const Client& client : clients) ASSERT_EQ(client.hear(), "b");
  for (const Client& client : clients) {
    client.say("unheard");
    client.reset_on_close();
  }
}

TEST_P(Crowd, OutOfDescriptorsItWaitsWithoutSpinning) {
  limit.rlim_cur = at_start + 10;
  ASSERT_EQ(prlimit(server->id(), RLIMIT_NOFILE, &limit, nullptr), 0);
  std::deque<Client> clients;
  while (clients.size() < 50) clients.emplace_back(greeting).say("a");
  while (descriptors() < at_start + 10) std::this_thread::sleep_for(5ms);
  // A busy machine can only lower this.
  const std::chrono::nanoseconds before = cpu_time();
  const auto start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(500ms);
  EXPECT_LT(cpu_time() - before, (std::chrono::steady_clock::now() - start) / 4);
  for (; !clients.empty(); clients.pop_front()) EXPECT_EQ(clients.front().hear(), "a");
}

INSTANTIATE_TEST_SUITE_P(Styles, Crowd, testing::Bool());

}  // namespace
}  // namespace weft
