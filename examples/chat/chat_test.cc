#include "weft/examples/chat/chat.h"

#include <array>

#include <gmock/gmock.h>

#include "weft/props/property.h"

namespace chat {
namespace {

using namespace std::chrono_literals;

struct Server {
  weft::Isolates isolates = weft::boot(isolate_spec()).value();
  weft::TcpListener listener = weft::TcpListener::listen(weft::Address::loopback()).value();
  weft::Supervisor supervisor = weft::supervise(tree(listener)).value();
};

class Client {
 public:
  explicit Client(const Server& server)
      : stream_(weft::TcpStream::connect(server.listener.local_address().value()).value()) {
    EXPECT_EQ(read_line(), "* welcome");
  }

  void send(const std::string& text) { ASSERT_TRUE(stream_.send_all(text)); }

  // Empty at the end of the stream.
  std::string read_line() {
    while (!unread_.contains('\n')) {
      const weft::Result<weft::Buffer> bytes = stream_.recv();
      if (!bytes || bytes->empty()) return "";
      unread_ += bytes->text();
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
  }

 private:
  weft::TcpStream stream_;
  std::string unread_;
};

// Two clients talk. A third never reads, and a fourth keeps crashing the bot.
void expect_no_harm(std::size_t lines_each, std::size_t padding) {
  const Server server;
  std::array talkers{Client(server), Client(server)};
  const Client deaf(server);
  Client vandal(server);
  std::array<std::vector<std::string>, 2> heard;
  weft::TaskGroup group;
  group.spawn({.name = "vandal"}, [&] {
    // More than a supervisor and its parent together allow by default.
    while (weft::counters().at(0).crashes < 40) {
      vandal.send("/add one\n");
      while (vandal.read_line() != "* no sum this time") {
      }
      weft::sleep(50ms).value();
    }
  });
  for (std::size_t who = 0; who < talkers.size(); ++who) {
    group.spawn({.name = "talker"}, [&, who] {
      for (std::size_t i = 0; i < lines_each; ++i) {
        talkers[who].send(std::to_string(i) + std::string(padding, '.') + "\r\n");
      }
    });
    group.spawn({.name = "reader"}, [&, who] {
      while (heard[who].size() < 2 * lines_each) heard[who].push_back(talkers[who].read_line());
    });
  }
  group.join();

  EXPECT_EQ(heard[0], heard[1]);
  std::array<std::size_t, 2> counts{};
  for (const std::string& line : heard[0]) {
    const std::size_t who = line.starts_with("guest 1") ? 0 : 1;
    EXPECT_EQ(line, "guest " + std::to_string(who + 1) + ": " + std::to_string(counts[who]++) +
                        std::string(padding, '.'));
  }
  weft::sleep(1s).value();
  talkers[0].send("/add 2 3\n");
  EXPECT_EQ(talkers[0].read_line(), "* 5");
}

WEFT_PROPERTY(Chat, NobodyIsHarmedByAVandal, (std::uint8_t lines), .runs = 100) {
  expect_no_harm(lines % 5, 0);
}

// Far more is said than the deaf client's socket holds.
WEFT_PROPERTY(Chat, NobodyIsHarmedByAClientThatNeverReads, (), .runs = 8,
              .step_limit = 20'000'000) {
  expect_no_harm(150, 1000);
}

WEFT_PROPERTY(Chat, KeepsTextAsTextAndRefusesAnEndlessLine, (), .runs = 30) {
  const Server server;
  Client client(server);
  client.send("\n\r\n\x1b[2Jhi\r\n");
  EXPECT_EQ(client.read_line(), "guest 1: [2Jhi");
  client.send(std::string(1025, 'x'));
  EXPECT_EQ(client.read_line(), "* a line may have 1024 bytes");
  EXPECT_EQ(client.read_line(), "");
}

WEFT_PROPERTY(Chat, SaysGoodbyeInADrain, (), .runs = 100) {
  const Server server;
  Client client(server);
  const weft::Shield shield;
  weft::drain(1s);
  // The room may go before the connection has been told.
  EXPECT_THAT(client.read_line(),
              testing::AnyOf("* the server is shutting down", "* the room is closed"));
  EXPECT_EQ(client.read_line(), "");
}

}  // namespace
}  // namespace chat
