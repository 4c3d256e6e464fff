// How connections and listeners end, and who may have a port afterwards.
#include <vector>

#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

using std::errc;

// `far` has said "data", and then closed with something unread.
Pair reset_pair() {
  Pair pair;
  EXPECT_OK(pair.far.send_all("data"));
  EXPECT_OK(pair.near.send_all("ab"));
  EXPECT_EQ(read_exactly(pair.far, 1), "a");
  settle();
  pair.far.close();
  await_reset(pair.near);
  return pair;
}

FIBER_TEST(TcpEndings, AResetComesOnceAfterTheData, 1) {
  Pair pair = reset_pair();
  EXPECT_EQ(read_exactly(pair.near, 4), "data");
  EXPECT_ERROR(pair.near.recv(), errc::connection_reset);
  EXPECT_EQ(read_to_end(pair.near), "");
  EXPECT_ERROR(pair.near.send("x"), errc::broken_pipe);
}

FIBER_TEST(TcpEndings, ASendThatTakesTheResetLeavesAPlainEnd, 1) {
  Pair pair = reset_pair();
  EXPECT_ERROR(pair.near.send("x"), errc::connection_reset);
  EXPECT_ERROR(pair.near.send("x"), errc::broken_pipe);
  EXPECT_EQ(read_to_end(pair.near), "data");
  EXPECT_ERROR(pair.near.shutdown_send(), errc::not_connected);
}

HEAVY_FIBER_TEST(TcpEndings, AResetDropsWhatWasNotSent, 1) {
  Pair pair;
  const SendResult sent = pair.near.send_all(std::vector<char>(kTooMuch), 50ms);
  ASSERT_EQ(error_of(sent), Error::timed_out);
  pair.near.abort();
  await_reset(pair.far);
  std::size_t received = 0;
  Result<Buffer> bytes;
  while ((bytes = pair.far.recv()) && !bytes->empty()) received += bytes->size();
  EXPECT_ERROR(bytes, errc::connection_reset);
  EXPECT_LT(received, sent.error().sent);
}

FIBER_TEST(TcpEndings, AbortResetsThePeer, 2) {
  Pair pair;
  TaskGroup group;
  group.spawn([&] { EXPECT_ERROR(pair.far.recv(), errc::connection_reset); });
  pair.near.abort();
}

FIBER_TEST(TcpEndings, AbortIsNoCleanEndEvenWithAReaderWaiting, 1) {
  Pair pair;
  TaskGroup group;
  group.spawn([&] { EXPECT_ERROR(pair.near.recv(), Error::closed); });
  EXPECT_OK(pair.near.send_all("half"));
  pair.near.abort();
  EXPECT_EQ(read_exactly(pair.far, 4), "half");
  EXPECT_ERROR(pair.far.recv(), errc::connection_reset);
}

FIBER_TEST(TcpEndings, DataStillArrivesAfterShutdownRecv, 1) {
  Pair pair;
  EXPECT_OK(pair.far.shutdown_recv());
  EXPECT_EQ(read_to_end(pair.far), "");
  EXPECT_OK(pair.near.send_all("x"));
  std::string text;
  while ((text = read_to_end(pair.far)).empty()) EXPECT_OK(sleep(100us));
  EXPECT_EQ(text, "x");
}

FIBER_TEST(TcpEndings, AClientThatResetsIsStillAccepted, 1) {
  Server server;
  TcpStream client = TcpStream::connect(server.address).value();
  settle();
  client.abort();
  settle();
  EXPECT_ERROR(server.listener.accept().value().recv(), errc::connection_reset);
}

HEAVY_FIBER_TEST(TcpEndings, PastTheBacklogAConnectWaits, 1) {
  Server server{TcpListener::listen(Address::loopback(), {.backlog = 2}).value()};
  std::vector<TcpStream> clients;
  while (clients.size() < 3) {
    EXPECT_OK(clients.emplace_back(TcpStream::connect(server.address).value()).send_all("x"));
  }
  const auto late = spawn([&] { return error_of(TcpStream::connect(server.address)); }).value();
  EXPECT_ERROR(TcpStream::connect(server.address, 50ms), Error::timed_out);
  for (int i = 0; i < 4; ++i) EXPECT_OK(server.listener.accept());
  EXPECT_EQ(late.join(), std::error_code());
}

FIBER_TEST(TcpEndings, TimeWaitHoldsAPortUnlessBothReuseIt, 1) {
  for (const bool first_reuses : {false, true}) {
    Server server{
        TcpListener::listen(Address::loopback(), {.reuse_address = first_reuses}).value()};
    const Address address = server.address;
    Pair pair(std::move(server));
    server.listener.close();  // NOLINT(bugprone-use-after-move): Pair only borrows it.
    pair.far.close();
    EXPECT_EQ(read_to_end(pair.near), "");
    pair.near.close();
    settle();
    EXPECT_ERROR(TcpListener::listen(address, {.reuse_address = false}), errc::address_in_use);
    EXPECT_EQ(TcpListener::listen(address).has_value(), first_reuses);
  }
}

FIBER_TEST(TcpEndings, ListenersThatAllAskShareAPort, 1) {
  const Server first{TcpListener::listen(Address::loopback(), {.reuse_port = true}).value()};
  EXPECT_ERROR(TcpListener::listen(first.address), errc::address_in_use);
  EXPECT_OK(TcpListener::listen(first.address, {.reuse_port = true}));
  EXPECT_OK(TcpStream::connect(first.address));
}

}  // namespace
}  // namespace weft::conformance
