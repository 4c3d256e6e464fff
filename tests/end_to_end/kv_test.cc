// The store's real processes, with Redis's own clients.
#include <atomic>
#include <csignal>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "weft/runtime/io.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/process.h"
#include "weft/tests/support/scratch_directory.h"

namespace weft {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Words = std::vector<std::string>;

const std::string kServer = std::filesystem::absolute("examples/kv/server");

Words operator+(Words first, const Words& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

// Free ones, on a loopback address of this process's own, which no other program will take.
class Ports {
 public:
  std::string host = "127." + std::to_string(1 + getpid() / 65'536) + '.' +
                     std::to_string(getpid() / 256 % 256) + '.' + std::to_string(getpid() % 256);

  std::string next() {
    while (!TcpListener::listen(Address::parse(host, ++last_).value())) {
    }
    return std::to_string(last_);
  }

 private:
  std::uint16_t last_ = 20'000;
};

class Member {
 public:
  Member(Ports& ports, const std::string& directory, const Words& more = {})
      : address_{"-h", ports.host, "-p", ports.next()},
        command_(
            Words{kServer, "--bind", ports.host, "--port", address_.back(), "--dir", directory} +
            more) {
    start();
  }

  void start() {
    process.emplace(command_);
    std::string said;
    for (std::string line; !said.contains("is listening"); said += line)
      ASSERT_NE(line = process->read_line(), "") << said;
  }

  Words client(const char* program, const Words& words = {}) const {
    return Words{program} + address_ + words;
  }
  std::string ask(const Words& words) const {
    return Process(client("redis-cli", words)).finish().output;
  }

  std::optional<Process> process;

 private:
  Words address_;
  Words command_;
};

// Clients that set new keys on any member that will, and note which were acknowledged.
class Load {
 public:
  explicit Load(const std::deque<Member>& members) {
    for (const char* name : {"a", "b", "c", "d"})
      writers_.emplace_back([&, name](const std::stop_token& stop) { write(members, name, stop); });
  }

  void await_more() const {
    for (const std::size_t goal = count_ + 200; count_ < goal;) std::this_thread::sleep_for(1ms);
  }

  Words finish() {
    writers_.clear();
    return keys_;
  }

 private:
  void write(const std::deque<Member>& members, const std::string& name,
             const std::stop_token& stop) {
    for (std::size_t at = 0, number = 0; !stop.stop_requested(); ++at) {
      Process client(members[at % members.size()].client("redis-cli"));
      while (!stop.stop_requested()) {
        const std::string key = name + std::to_string(number++);
        client.write(("SET " + key).append(" ").append(key).append("\n"));
        if (client.read_line() != "OK\n") break;
        const std::lock_guard lock(mutex_);
        keys_.push_back(key);
        ++count_;
      }
      std::this_thread::sleep_for(20ms);
    }
  }

  std::mutex mutex_;
  Words keys_;
  std::atomic<std::size_t> count_ = 0;
  std::vector<std::jthread> writers_;
};

class Kv : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_IO_URING();
    std::signal(SIGPIPE, SIG_IGN);
  }

  Member& leader() {
    for (std::size_t at = 0;; ++at, std::this_thread::sleep_for(10ms)) {
      if (members[at % members.size()].ask({"EXISTS", "none"}) == "0\n")
        return members[at % members.size()];
    }
  }

  void expect_all(const Words& keys) {
    std::string count;
    while ((count = leader().ask(Words{"EXISTS"} + keys)).starts_with("NOTLEADER")) {
    }
    EXPECT_EQ(count, std::to_string(keys.size()) + '\n');
  }

  ScratchDirectory directory;
  Ports ports;
  std::deque<Member> members;
};

TEST_F(Kv, ServesRedisCliAndRedisBenchmarkAndEndsAtSigterm) {
  Member& member = members.emplace_back(ports, "deep/data");
  EXPECT_EQ(member.ask({"set", "a b", "c"}), "OK\n");
  EXPECT_EQ(member.ask({"GET", "a b"}), "c\n");
  EXPECT_THAT(member.ask({"FLY"}), HasSubstr("ERR unknown command"));
  const auto [status, output] =
      Process(member.client("redis-benchmark",
                            {"-q", "-n", "1600", "-P", "16", "-t", "ping,set,get,incr"}))
          .finish();
  EXPECT_EQ(status, 0) << output;
  EXPECT_EQ(member.ask({"GET", "counter:__rand_int__"}), "1600\n");
  member.process->signal(SIGTERM);
  EXPECT_EQ(member.process->finish().status, 0);
}

TEST_F(Kv, ANodeThatIsKilledKeepsEveryAcknowledgedWrite) {
  Member& member = members.emplace_back(ports, "data");
  Load load(members);
  for (int kills = 0; kills < 5; ++kills) {
    load.await_more();
    member.process.reset();
    member.start();
  }
  expect_all(load.finish());
}

TEST_F(Kv, AClusterWhoseMembersAreKilledKeepsEveryAcknowledgedWrite) {
  const std::string peers = ports.host + ':' + ports.next() + ',' + ports.host + ':' +
                            ports.next() + ", " + ports.host + ':' + ports.next();
  for (const char* id : {"0", "1", "2"})
    members.emplace_back(ports, id, Words{"--id", id, "--peers", peers});
  Load load(members);
  for (int kills = 0; kills < 3; ++kills) {
    load.await_more();
    Member& victim = leader();
    victim.process.reset();
    load.await_more();
    victim.start();
  }
  load.await_more();
  for (Member& member : members) member.process.reset();
  const Words keys = load.finish();
  members[0].start();
  EXPECT_THAT(members[0].ask({"GET", "a0"}), HasSubstr("not the leader"));
  members[1].start();
  expect_all(keys);
}

TEST_F(Kv, RefusesBadSettingsWithTheCause) {
  members.emplace_back(ports, "taken");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--dir", "taken"}, "another server"},
      {{"--dir", "taken/log"}, "Not a directory"},
      {{"--dir", "d", "--id", "0"}, "--peers"},
      {{"--dir", "d", "--id", "2", "--peers", "a:1,b:1"}, "--id must be less"},
      {{"--dir", "d", "--id", "0", "--peers", "a:1,a:1"}, "listed twice"},
      {{"--dir", "d", "--id", "0", "--peers", "localhost"}, "'localhost' is not HOST:PORT"}};
  for (const auto& [words, cause] : cases) {
    const auto [status, output] = Process(Words{kServer, "--port", "0"} + words).finish();
    EXPECT_NE(status, 0);
    EXPECT_THAT(output, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace weft
