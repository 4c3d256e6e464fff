#include <gmock/gmock.h>

#include "weft/examples/kv/tests/single_node.h"
#include "weft/props/property.h"

namespace kv {
namespace {

using namespace std::literals;
using testing::StartsWith;

WEFT_PROPERTY(Protocol, CommandsAreAnsweredInOrderAsRedisDoes, (), .runs = 50) {
  const std::string binary = "\0\r\n\xff"s;
  const std::vector<std::pair<Command, std::string>> script = {
      {{"ping"}, "+PONG"},
      {{"PING", "x"}, "$1\r\nx"},
      {{"EcHo", ""}, "$0\r\n"},
      {{"GET", binary}, "$-1"},
      {{"SET", binary, binary}, "+OK"},
      {{"get", binary}, "$4\r\n" + binary},
      {{"INCR", binary}, "-ERR value is not an integer or out of range"},
      {{"INCR", "n"}, ":1"},
      {{"EXISTS", "n", "n", "none"}, ":2"},
      {{"SET", "n", "5", "nx"}, "$-1"},
      {{"SET", "n", "07", "XX", "GET"}, "$1\r\n1"},
      {{"INCR", "n"}, "-ERR value is not an integer or out of range"},
      {{"SET", "n", "9223372036854775807"}, "+OK"},
      {{"INCR", "n"}, "-ERR increment or decrement would overflow"},
      {{"SET", "n", "1", "NX", "XX"}, "-ERR syntax error"},
      {{"DEL", "n", "n", binary}, ":2"},
      {{"GET"}, "-ERR wrong number of arguments for 'get' command"},
      {{"a\r\n+OK", "b"}, "-ERR unknown command 'a  +OK', with args beginning with: 'b' "},
      {{"EXISTS", "n"}, ":0"}};
  std::string requests;
  std::string replies;
  for (const auto& [command, reply] : script)
    requests += to_resp(command), replies += reply + "\r\n";
  EXPECT_EQ(SingleNode().exchange(requests), replies);
}

TEST(Parser, TakesBytesCutAnywhere) {
  const std::string bytes = to_resp({"SET", "a\r\n", ""}) +
                            "\r\n*0\r\n  echo \"a b\\x41\\n\" 'c\\'d'\n" + to_resp({"PING"});
  for (std::size_t size = 1; size <= bytes.size(); ++size) {
    CommandParser parser;
    std::vector<Command> commands;
    for (std::size_t start = 0; start < bytes.size(); start += size)
      ASSERT_TRUE(parser.feed(std::string_view(bytes).substr(start, size), commands));
    EXPECT_THAT(commands, testing::ElementsAre(Command{"SET", "a\r\n", ""},
                                               Command{"echo", "a bA\n", "c'd"}, Command{"PING"}));
  }
}

TEST(Parser, RefusesACommandAsItGrowsTooLong) {
  const std::string word = to_resp({std::string(kLongestWord, 'x')}).substr("*1\r\n"s.size());
  CommandParser parser;
  std::vector<Command> commands;
  ASSERT_TRUE(parser.feed("*3\r\n" + word + word, commands));
  EXPECT_THAT(parser.feed("$1\r\n", commands).error(), testing::HasSubstr("32 MiB"));
}

WEFT_PROPERTY(Protocol, BadInputGetsAnErrorAtOnceAndEndsOnlyItsConnection, (), .runs = 5) {
  const SingleNode store;
  for (const std::string& bad : {"*x\r\n"s, "*2000000\r\n"s, "*1\r\n:1\r\n"s, "*1\r\n$-1\r\n"s,
                                 "*1\r\n$99999999999\r\n"s, "*1\r\n$1\r\nab\r\n"s, "GET \"a\r\n"s,
                                 "POST / HTTP/1.1\r\n"s, std::string(kLongestLine + 1, 'x')}) {
    weft::TcpStream stream = store.connect();
    EXPECT_TRUE(stream.send_all("PING\r\n" + bad));
    EXPECT_THAT(SingleNode::read_to_end(stream), StartsWith("+PONG\r\n-ERR Protocol error: "));
  }
}

WEFT_PROPERTY(Protocol, AClientMaySendALongPipelineBeforeItReads, (), .runs = 2,
              .step_limit = 20'000'000) {
  const std::string word(1000, 'x');
  std::string requests;
  for (int i = 0; i < 400; ++i) requests += to_resp({"ECHO", word});
  EXPECT_EQ(SingleNode().exchange(requests).size(), 400 * ("$1000\r\n" + word + "\r\n").size());
}

WEFT_PROPERTY(Protocol, SigtermLetsASlowReaderHaveItsReply, (), .runs = 2,
              .step_limit = 20'000'000) {
  const SingleNode store;
  const std::string word(300'000, 'x');
  weft::TcpStream stream = store.connect();
  EXPECT_TRUE(stream.send_all(to_resp({"ECHO", word})));
  weft::sleep(10s).value();
  store.node.signal(SIGTERM);
  weft::sleep(100ms).value();
  EXPECT_TRUE(SingleNode::read_to_end(stream).ends_with(word + "\r\n"));
}

WEFT_PROPERTY(Protocol, SigtermAnswersEveryWriteThatItKeeps, (std::uint8_t delay), .runs = 200) {
  SingleNode store;
  EXPECT_EQ(store.exchange("SET n 0\r\n"), "+OK\r\n");
  weft::TcpStream stream = store.connect();
  EXPECT_TRUE(stream.send_all("INCR n\r\n"));
  weft::sleep(delay * 2us).value();
  store.node.signal(SIGTERM);
  const bool is_answered = SingleNode::read_to_end(stream) == ":1\r\n";
  EXPECT_TRUE(store.node.join(1s));
  EXPECT_EQ(store.error, "");
  store.node.restart();
  EXPECT_EQ(store.exchange("GET n\r\n"), is_answered ? "$1\r\n1\r\n" : "$1\r\n0\r\n");
  weft::sometimes(is_answered, "it is answered");
  weft::sometimes(!is_answered, "it comes too late");
}

}  // namespace
}  // namespace kv
