#include <array>

#include "weft/tests/world/world.h"

namespace weft::props {
namespace {

using std::errc;

struct Link {
  Cluster cluster;
  Node server = cluster.add("server", echo_server);
  TcpStream stream = dial(server);
};

WEFT_PROPERTY(Network, AKilledPeerIsHeardOfAndAPowerlessOneIsNot, (), .runs = 50) {
  Link link;
  EXPECT_OK(ping(link.stream));
  link.server.kill();
  EXPECT_TRUE(link.stream.recv(1s).value().empty());
  EXPECT_ERROR(TcpStream::connect(link.server.address(kPort)), errc::connection_refused);

  link.server.restart();
  link.stream = dial(link.server);
  link.server.cut_power();
  EXPECT_ERROR(link.stream.recv(24h), Error::timed_out);
  EXPECT_ERROR(ping(link.stream, 10s), Error::timed_out);
  link.server.restart();
  EXPECT_ERROR(link.stream.recv(), errc::connection_reset);
}

WEFT_PROPERTY(Network, AShortPartitionOnlyDelays, (), .runs = 50) {
  Link link;
  Cluster::partition({this_node()}, {link.server});
  EXPECT_ERROR(ping(link.stream, 10s), Error::timed_out);
  Cluster::reconnect();
  EXPECT_EQ(link.stream.recv(10s).value().text(), "x");
}

WEFT_PROPERTY(Network, ALongOneTimesOutAsLinuxDoes, (), .runs = 20) {
  Link link;
  Cluster::partition({this_node()}, {link.server});
  const Clock::time_point start = Clock::now();
  EXPECT_ERROR(TcpStream::connect(link.server.address(kPort)), errc::timed_out);
  EXPECT_LT(abs(Clock::now() - start - 127s), 1s);
  EXPECT_ERROR(ping(link.stream), errc::timed_out);
  EXPECT_LT(abs(Clock::now() - start - 127s - 924s), 2s);
}

WEFT_PROPERTY(Network, KeepAliveFindsADeadPeer, (bool comes_back), .runs = 20) {
  Link link;
  EXPECT_OK(link.stream.set_keep_alive(5s));
  EXPECT_ERROR(link.stream.recv(1min), Error::timed_out);
  link.server.cut_power();
  if (comes_back) link.server.restart();
  const Clock::time_point start = Clock::now();
  EXPECT_ERROR(link.stream.recv(), comes_back ? errc::connection_reset : errc::timed_out);
  EXPECT_LT(Clock::now() - start, 21s);
}

WEFT_PROPERTY(Network, KeepAliveGivesUpOnAHeldLink, (), .runs = 5) {
  Link link;
  EXPECT_OK(link.stream.set_keep_alive(1s));
  Cluster::hold({this_node()}, {link.server});
  EXPECT_ERROR(link.stream.recv(), errc::timed_out);
}

WEFT_PROPERTY(Network, ASenderThatWaitsForAWindowTimesOutOnlyIfCutOff, (), .runs = 5) {
  Link link;
  const std::string flood(1'000'000, 'x');
  EXPECT_ERROR(link.stream.send_all(flood, 24h), Error::timed_out);
  Cluster::partition({this_node()}, {link.server});
  EXPECT_ERROR(link.stream.send_all(flood), errc::timed_out);
  EXPECT_LT(simulated_time(), 24h + 930s);
}

WEFT_PROPERTY(Network, AClosedEndFreesItsPortThoughThePeerStaysOpen, (), .runs = 5) {
  TcpListener listener =
      TcpListener::listen(Address::loopback(kPort), {.reuse_address = false}).value();
  const TcpStream client = TcpStream::connect(Address::loopback(kPort)).value();
  listener.accept()->close();
  listener.close();
  sleep(59s).value();
  EXPECT_ERROR(TcpListener::listen(Address::loopback(kPort)), errc::address_in_use);
  sleep(2s).value();
  EXPECT_OK(TcpListener::listen(Address::loopback(kPort)));
}

TEST(Network, KeepAliveDoesNotHideADeadlock) {
  const Finding found = find(
      [] {
        Link link;
        EXPECT_OK(link.stream.set_keep_alive(1s));
        std::ignore = link.stream.recv();
      },
      {.runs = 1});
  EXPECT_EQ(kind_of(found), FailureKind::deadlock);
}

WEFT_PROPERTY(Network, OneWayLetsTheOtherThrough, (), .runs = 50) {
  int heard = 0;
  Cluster cluster;
  const Node node = cluster.add("a", [&] {
    UdpSocket socket = UdpSocket::bind(Address::any(kPort)).value();
    for (std::array<char, 1> room{};; ++heard)
      socket.send_to(room, socket.recv(room).value().from).value();
  });
  settle();
  Cluster::partition_one_way({node}, {this_node()});
  UdpSocket socket = UdpSocket::bind(Address::any()).value();
  EXPECT_OK(socket.send_to("x", node.address(kPort)));
  std::array<char, 1> room{};
  EXPECT_ERROR(socket.recv(room, 1s), Error::timed_out);
  EXPECT_EQ(heard, 1);
  // A refusal cannot come back either.
  EXPECT_ERROR(TcpStream::connect(node.address(kPort), 5s), Error::timed_out);
}

WEFT_PROPERTY(Network, AHeldLinkLosesNothingAndAPartitionLosesDatagrams, (bool is_held),
              .runs = 50) {
  UdpSocket socket = UdpSocket::bind(Address::any(kPort)).value();
  Cluster cluster;
  const Node node = cluster.add("a", [] {
    UdpSocket own = UdpSocket::bind(Address::any()).value();
    const Address test = look_up_host("test", kPort).value().at(0);
    for (const char* text : {"a", "b", "c"}) own.send_to(text, test).value();
  });
  is_held ? Cluster::hold({node}, {this_node()}) : Cluster::partition({node}, {this_node()});
  std::array<char, 1> room{};
  EXPECT_ERROR(socket.recv(room, 1h), Error::timed_out);
  Cluster::reconnect();
  std::string text;
  while (socket.recv(room, 1ms)) text += room[0];
  EXPECT_EQ(text, is_held ? "abc" : "");
}

WEFT_PROPERTY(Network, PartitioningOneOfThreeLeavesTheRestConnected, (), .runs = 20) {
  std::string reached;
  Cluster cluster;
  const Node a = cluster.add("a", echo_server);
  const Node b = cluster.add("b", echo_server);
  const Node c = cluster.add("c", [&] {
    settle();
    for (const Node& other : {a, b})
      reached += TcpStream::connect(other.address(kPort), 1s) ? other.name() : "";
  });
  cluster.partition({a});
  c.join().value();
  EXPECT_EQ(reached, "b");
  EXPECT_OK(TcpStream::connect(a.address(kPort), 1s));
}

WEFT_PROPERTY(Network, ResetsReachBothEnds, (), .runs = 20) {
  Link link;
  link.server.reset_connections();
  EXPECT_ERROR(link.stream.recv(), errc::connection_reset);
  link.stream = dial(link.server);
  EXPECT_OK(ping(link.stream));
}

WEFT_PROPERTY(Network, AddressesBelongToOneNode, (), .runs = 10) {
  const Address test = this_node().address(kPort);
  const TcpListener hidden = TcpListener::listen(Address::loopback(kPort)).value();
  TcpListener both = TcpListener::listen(Address::parse("::", 1).value()).value();
  Cluster cluster;
  const Node node = cluster.add("a", [&] {
    EXPECT_ERROR(TcpStream::connect(test), errc::connection_refused);
    EXPECT_ERROR(TcpStream::connect(Address::loopback(kPort)), errc::connection_refused);
    EXPECT_ERROR(TcpListener::listen(test), errc::address_not_available);
    EXPECT_ERROR(TcpStream::connect(Address::parse("10.0.0.3", 1).value()),
                 errc::network_unreachable);
    EXPECT_ERROR(look_up_host("nobody", 1), Error::unknown_host);
    for (const char* host : {"10.0.0.1", "fd00::1"})
      EXPECT_OK(TcpStream::connect(Address::parse(host, 1).value()));
  });
  for (const auto family : {Address::Family::v4, Address::Family::v6}) {
    const Address peer = both.accept().value().peer_address().value();
    EXPECT_EQ(peer, node.address(peer.port, family));
  }
  node.join().value();
}

WEFT_PROPERTY(Network, RunningOutOfDescriptorsLeavesTheConnectionQueued, (), .runs = 20) {
  Cluster cluster;
  const Node node = cluster.add({.name = "a", .max_descriptors = 2}, [] {
    TcpListener listener = TcpListener::listen(Address::any(kPort)).value();
    File file = File::open("f", {.create = true}).value();
    settle();
    EXPECT_ERROR(listener.accept(), errc::too_many_files_open);
    EXPECT_ERROR(File::open("f"), errc::too_many_files_open);
    file.close();
    EXPECT_OK(listener.accept());
  });
  const TcpStream stream = dial(node);
  node.join().value();
}

WEFT_PROPERTY(Network, ACancelSometimesLosesToACompletion, (), .runs = 200) {
  Link link;
  EXPECT_OK(link.stream.send("x"));
  const auto reader =
      spawn([&] { return std::pair{link.stream.recv().has_value(), is_cancelled()}; }).value();
  sleep(100us).value();
  reader.cancel();
  const auto [has_received, was_cancelled] = reader.join().value();
  sometimes(has_received && was_cancelled, "the completion wins");
  sometimes(!has_received, "the cancel wins");
}

}  // namespace
}  // namespace weft::props
