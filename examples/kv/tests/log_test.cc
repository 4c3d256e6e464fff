#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

#include "weft/examples/kv/tests/single_node.h"
#include "weft/props/property.h"

namespace kv {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// A store that has been killed after three writes.
struct Stopped : SingleNode {
  Stopped() {
    for (int i = 1; i <= 3; ++i) {
      EXPECT_EQ(exchange("INCR n\r\n"), ':' + std::to_string(i) + "\r\n");
      log = node.read_file("data/log").value();
      ends.push_back(log.find_last_not_of('\0') + 1);
    }
    node.kill();
  }

  void restart_with(const std::string& changed) const {
    node.write_file("data/log", changed).value();
    node.restart();
  }

  std::string log;
  std::vector<std::size_t> ends;
};

WEFT_PROPERTY(Log, ATailThatIsCutShortIsDropped, (unsigned cut), .runs = 100) {
  const Stopped store;
  store.restart_with(store.log.substr(0, store.ends[1] + cut % (store.ends[2] - store.ends[1])));
  EXPECT_EQ(store.exchange("INCR n\r\n"), ":3\r\n");
}

WEFT_PROPERTY(Log, AWriteThatPowerLossTearsIsKeptWholeOrDropped, (std::uint8_t delay),
              .runs = 200) {
  const SingleNode store;
  EXPECT_EQ(store.exchange("SET a 1\r\n"), "+OK\r\n");
  const std::string value(2000, 'x');
  weft::TcpStream stream = store.connect();
  EXPECT_TRUE(stream.send_all(to_resp({"SET", "a", value})));
  weft::sleep(delay * 2us).value();
  store.node.cut_power();
  const std::size_t kept = std::ranges::count(store.node.read_file("data/log").value(), 'x');
  weft::sometimes(kept > 400 && kept < 1800, "some of its sectors are kept");
  store.node.restart();
  EXPECT_THAT(store.exchange("GET a\r\n"),
              testing::AnyOf("$1\r\n1\r\n", "$2000\r\n" + value + "\r\n"));
}

WEFT_PROPERTY(Log, WhatFollowsTheLastRecordIsDropped, (const std::string& junk), .runs = 50) {
  const Stopped store;
  store.restart_with(store.log + junk);
  EXPECT_EQ(store.exchange("INCR n\r\n"), ":4\r\n");
}

WEFT_PROPERTY(Log, AFlippedBitIsRefusedWithItsPlace, (unsigned place), .runs = 300) {
  Stopped store;
  const std::size_t bit = place * std::size_t{2'654'435'761} % (8 * store.ends.back());
  store.log[bit / 8] = static_cast<char>(store.log[bit / 8] ^ (1U << bit % 8));
  store.restart_with(store.log);
  EXPECT_TRUE(store.node.join(1s));
  EXPECT_THAT(store.error, testing::ContainsRegex("data/log is damaged.* at byte [0-9]+"));
  EXPECT_EQ(store.node.read_file("data/log"), store.log);
}

WEFT_PROPERTY(Log, AClientsZerosDoNotMakeDamageLookTorn, (), .runs = 1) {
  const SingleNode store;
  EXPECT_EQ(store.exchange("GET a\r\n"), "$-1\r\n");
  EXPECT_EQ(store.exchange(to_resp({"SET", "a", "MARK" + std::string(1024, '\0')})), "+OK\r\n");
  std::string log = store.node.read_file("data/log").value();
  log.at(log.find("MARK")) = 'D';
  store.node.write_file("data/log", log).value();
  store.node.restart();
  EXPECT_TRUE(store.node.join(1s));
  EXPECT_THAT(store.error, HasSubstr("is damaged"));
}

WEFT_PROPERTY(Log, AFailedSyncStopsTheNodeAndAcknowledgesNothing, (), .runs = 50) {
  const SingleNode store;
  EXPECT_EQ(store.exchange("SET a 1\r\n"), "+OK\r\n");
  store.node.inject(weft::Fault::sync_failure);
  EXPECT_THAT(store.exchange("SET a 2\r\n"), testing::StartsWith("-UNCERTAIN"));
  EXPECT_TRUE(store.node.join(1s));
  EXPECT_THAT(store.error, HasSubstr("cannot write and sync data/log: Input/output error"));
}

WEFT_PROPERTY(Log, AnotherMembersIsRefused, (), .runs = 1) {
  Stopped store;
  store.settings.peers = {"kv:7000", "other:7000"};
  store.node.restart();
  EXPECT_TRUE(store.node.join(1s));
  EXPECT_THAT(store.error, HasSubstr("belongs to member 0 of 1"));
}

TEST(Log, OfVersion1Opens) {
  std::ostringstream saved;
  saved << std::ifstream("examples/kv/tests/version_1.log").rdbuf();
  const auto open = [log = saved.str()] {
    EXPECT_EQ(SingleNode({{"data/log", log}}).exchange("GET old\r\nGET gone\r\nGET n\r\n"),
              "$3\r\nyes\r\n$-1\r\n$1\r\n2\r\n");
  };
  weft::check(open, {.runs = 1});
}

}  // namespace
}  // namespace kv
