#include <array>
#include <vector>

#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

FIBER_TEST(Tcp, CarriesBytesBothWaysAndHonoursHalfClose, 2) {
  Pair pair;
  EXPECT_TRUE(pair.near.send_all("request"));
  EXPECT_OK(pair.near.shutdown_send());
  EXPECT_ERROR(pair.near.send("more"), std::errc::broken_pipe);
  EXPECT_EQ(read_to_end(pair.far), "request");
  EXPECT_EQ(read_to_end(pair.far), "");
  EXPECT_TRUE(pair.far.send_all("reply"));
  pair.far.close();
  EXPECT_EQ(read_to_end(pair.near), "reply");
}

FIBER_TEST(AcceptEach, ServesClientsAtOnceAndCancelsThemAtTheClose, 2) {
  Server server;
  Atomic<int> cancelled;
  const Fiber<> serving = spawn([&] {
                            accept_each(server.listener, [&](TcpStream stream) {
                              EXPECT_TRUE(stream.send_all("hi"));
                              if (stream.recv().error() == Error::cancelled) cancelled.fetch_add(1);
                            });
                          }).value();
  std::array<TcpStream, 2> clients;
  for (TcpStream& client : clients) {
    client = TcpStream::connect(server.address).value();
    EXPECT_EQ(read_exactly(client, 2), "hi");
  }
  server.listener.close();
  EXPECT_OK(serving.join());
  EXPECT_EQ(cancelled.load(), 2);
}

FIBER_TEST(AcceptEach, RethrowsWhatAClientsFiberThrows, 2) {
  Server server;
  const TcpStream client = TcpStream::connect(server.address).value();
  EXPECT_THROW(
      accept_each(server.listener, [](TcpStream /*stream*/) { throw std::range_error(""); }),
      std::range_error);
}

HEAVY_FIBER_TEST(Tcp, LongStreamArrivesIntact, 2) {
  const std::string text = numbers_up_to(3'000'000);
  Pair pair;
  TaskGroup sender;
  sender.spawn([&] {
    EXPECT_TRUE(pair.near.send_all(text));
    pair.near.close();
  });
  EXPECT_TRUE(read_to_end(pair.far) == text);
}

FIBER_TEST(Tcp, EmptySendIsZeroAndEmptyReceiveIsRefused, 1) {
  Pair pair;
  EXPECT_EQ(pair.near.send(""), 0U);
  EXPECT_ERROR(pair.near.recv(std::span<char>()), std::errc::invalid_argument);
}

FIBER_TEST(Tcp, ConnectWithNoListenerIsRefused, 1) {
  const Address address = Server().address;
  EXPECT_ERROR(TcpStream::connect(address), std::errc::connection_refused);
}

FIBER_TEST(Tcp, PortIsInUseOnlyWhileItsListenerLives, 1) {
  Server server;
  EXPECT_ERROR(TcpListener::listen(server.address), std::errc::address_in_use);
  const TcpStream client = TcpStream::connect(server.address).value();
  server.listener.accept()->close();
  server.listener.close();
  EXPECT_OK(TcpListener::listen(server.address));
}

FIBER_TEST(Tcp, ClientCanSendBeforeAccept, 1) {
  Server server;
  EXPECT_TRUE(TcpStream::connect(server.address)->send_all("early"));
  TcpStream accepted = server.listener.accept().value();
  EXPECT_EQ(read_to_end(accepted), "early");
}

FIBER_TEST(Tcp, ClosingAListenerResetsQueuedClients, 1) {
  Server server;
  TcpStream client = TcpStream::connect(server.address).value();
  server.listener.close();
  EXPECT_ERROR(client.recv(), std::errc::connection_reset);
}

FIBER_TEST(Tcp, SendingToAClosedPeerEndsInBrokenPipe, 1) {
  Pair pair;
  pair.far.close();
  EXPECT_EQ(read_to_end(pair.near), "");
  EXPECT_EQ(pair.near.send("x"), 1U);
  Result<std::size_t> sent;
  while ((sent = pair.near.send("x"))) EXPECT_OK(sleep(100us));
  EXPECT_EQ(sent.error(), std::errc::broken_pipe);
}

FIBER_TEST(Tcp, BothEndsKnowBothAddresses, 1) {
  for (const char* host : {"127.0.0.1", "::1"}) {
    Result<TcpListener> listener = TcpListener::listen(Address::parse(host, 0).value());
    if (!listener && host[0] == ':') GTEST_SKIP() << "no IPv6: " << listener.error().message();
    const Pair pair(Server{std::move(listener.value())});
    EXPECT_EQ(pair.near.local_address(), pair.far.peer_address());
    EXPECT_EQ(pair.far.local_address(), pair.near.peer_address());
    EXPECT_EQ(pair.far.local_address(), Address::parse(host, pair.far.local_address()->port));
  }
}

FIBER_TEST(Tcp, OptionsAreCheckedAndKeepTheStreamWhole, 1) {
  Pair pair;
  EXPECT_OK(pair.near.set_no_delay(false));
  EXPECT_OK(pair.near.set_keep_alive(30s));
  EXPECT_OK(pair.near.set_keep_alive(0s));
  EXPECT_ERROR(pair.near.set_keep_alive(-1s), std::errc::invalid_argument);
  EXPECT_ERROR(pair.near.set_keep_alive(10h), std::errc::invalid_argument);
  EXPECT_OK(pair.near.set_send_buffer_size(SIZE_MAX));
  EXPECT_OK(pair.far.set_recv_buffer_size(0));
  EXPECT_OK(pair.near.send_all("x"));
  EXPECT_EQ(read_exactly(pair.far, 1), "x");
  pair.near.close();
  EXPECT_ERROR(pair.near.set_no_delay(true), Error::closed);
}

// More pieces than one system call takes, and some empty.
HEAVY_FIBER_TEST(Tcp, PiecesArriveInOrder, 2) {
  const std::string text = numbers_up_to(2'000'000);
  std::vector<Bytes> pieces;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(pieces.back().size())) {
    pieces.emplace_back(rest.substr(0, pieces.size() % 7 * 150));
  }
  Pair pair;
  TaskGroup sender;
  sender.spawn([&] {
    EXPECT_OK(pair.near.send_all(pieces));
    EXPECT_OK(pair.near.send_all(std::span<const Bytes>()));
    EXPECT_OK(pair.near.send_all({"", "!", Buffer("?"), ""}));
    pair.near.close();
  });
  EXPECT_TRUE(read_to_end(pair.far) == text + "!?");
}

FIBER_TEST(Tcp, DeadlinesLoseNoByte, 2) {
  Pair pair;
  EXPECT_ERROR(pair.far.recv(30us), Error::timed_out);
  TaskGroup sender;
  sender.spawn([&] {
    for (const char* piece : {"a", "bc", "def"}) {
      EXPECT_TRUE(pair.near.send_all(piece) && sleep(40us));
    }
  });
  std::string text;
  while (text.size() < 6) {
    std::array<char, 2> room{};
    const Result<std::size_t> count = pair.far.recv(room, 40us);
    EXPECT_TRUE(count || count.error() == Error::timed_out);
    text.append(room.data(), count.value_or(0));
  }
  EXPECT_EQ(text, "abcdef");
}

FIBER_TEST(Tcp, CancelledAcceptLosesNoConnection, 3) {
  Server server;
  const auto accepter = spawn([&] { return server.listener.accept(); }).value();
  TaskGroup client;
  client.spawn([&] { EXPECT_TRUE(TcpStream::connect(server.address)->send_all("here")); });
  yield();
  accepter.cancel();
  Result<TcpStream> accepted = accepter.join().value();
  if (!accepted) {
    EXPECT_EQ(accepted.error(), Error::cancelled);
    accepted = server.listener.accept();
  }
  EXPECT_EQ(read_to_end(accepted.value()), "here");
}

HEAVY_FIBER_TEST(Tcp, InterruptedSendReportsItsCount, 1) {
  Pair pair;
  const auto sent = pair.near.send_all(std::vector<char>(kTooMuch), 20ms);
  ASSERT_EQ(error_of(sent), Error::timed_out);
  pair.near.close();
  EXPECT_EQ(read_to_end(pair.far).size(), sent.error().sent);
}

FIBER_TEST(Tcp, CloseEndsTheCallsThatWait, 3) {
  Server server;
  Pair pair;
  TaskGroup group;
  group.spawn([&] { EXPECT_ERROR(server.listener.accept(), Error::closed); });
  group.spawn([&] { EXPECT_ERROR(pair.near.recv(), Error::closed); });
  yield();
  server.listener.close();
  pair.near.close();
  group.join();
  EXPECT_EQ(read_to_end(pair.far), "");
  EXPECT_ERROR(pair.near.send("x"), Error::closed);
  EXPECT_ERROR(TcpStream().recv(), Error::closed);
}

// More than a submission queue holds, and than there are buffers at first.
HEAVY_FIBER_TEST(Tcp, ManyOperationsAtOnce, 1) {
  std::vector<Pair> pairs(300);
  const Deadline soon = 1ms;
  TaskGroup group;
  for (Pair& pair : pairs) {
    group.spawn([&] { EXPECT_ERROR(pair.far.recv(soon), Error::timed_out); });
  }
  group.join();
  for (Pair& pair : pairs) EXPECT_TRUE(pair.near.send_all("x"));
  for (Pair& pair : pairs) group.spawn([&] { EXPECT_EQ(pair.far.recv().value().text(), "x"); });
}

PROGRAM_TEST(Tcp, OperationsCarryOnFromOneRunToTheNext) {
  Server server;
  Runtime runtime({.workers = 2});
  std::string text;
  EXPECT_OK(runtime.spawn([&] {
    TcpStream stream = server.listener.accept().value();
    text = read_to_end(stream);
  }));
  EXPECT_OK(runtime.spawn([&] {
    stop();
    TcpStream stream = TcpStream::connect(server.address).value();
    stop();
    EXPECT_TRUE(stream.send_all("late"));
  }));
  for (int run = 0; run < 3; ++run) EXPECT_EQ(problem_of(runtime.run()), "");
  EXPECT_EQ(text, "late");
}

PROGRAM_TEST(Tcp, ShutdownCancelsWhatIsInFlight) {
  Server server;
  std::error_code told;
  {
    Runtime runtime({.workers = 2});
    EXPECT_EQ(problem_of(runtime.run([&] {
                stop();
                told = error_of(server.listener.accept());
              })),
              "");
  }
  EXPECT_EQ(told, Error::cancelled);
}

}  // namespace
}  // namespace weft::conformance
