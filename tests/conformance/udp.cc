#include <array>

#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

using std::errc;

struct Station {
  std::string next() {
    std::string room(70'000, '\0');
    room.resize(socket.recv(room).value().size);
    return room;
  }

  UdpSocket socket = UdpSocket::bind(Address::loopback()).value();
  Address address = socket.local_address().value();
};

FIBER_TEST(Udp, ADatagramThatDoesNotFitIsCutAndSaysSo, 1) {
  Station a;
  Station b;
  EXPECT_OK(a.socket.send_to("abcdef", b.address));
  EXPECT_OK(a.socket.send_to("ghij", b.address));
  std::string room(4, '\0');
  const Datagram cut = b.socket.recv(room).value();
  EXPECT_EQ(std::tuple(cut.size, cut.is_truncated, cut.from, room),
            std::tuple(4, true, a.address, "abcd"));
  EXPECT_FALSE(b.socket.recv(room).value().is_truncated);
  EXPECT_EQ(room, "ghij");
}

FIBER_TEST(Udp, SizesRunFromEmptyTo65507, 1) {
  Station a;
  const std::string largest(65'507, 'x');
  EXPECT_OK(a.socket.send_to("", a.address));
  EXPECT_OK(a.socket.send_to(largest, a.address));
  EXPECT_ERROR(a.socket.send_to(largest + 'x', a.address), errc::message_size);
  EXPECT_EQ(a.next(), "");
  EXPECT_TRUE(a.next() == largest);
}

HEAVY_FIBER_TEST(Udp, AFullReceiverLosesSilently, 1) {
  Station a;
  Station b;
  EXPECT_OK(b.socket.set_recv_buffer_size(106'496));
  std::string room(1000, 'x');
  for (int i = 0; i < 1000; ++i) EXPECT_OK(a.socket.send_to(room, b.address));
  settle();
  int kept = 0;
  while (b.socket.recv(room, 1ms)) ++kept;
  // 92 here, and the cost of a datagram differs a little between kernels.
  EXPECT_GT(kept, 50);
  EXPECT_LT(kept, 200);
}

FIBER_TEST(Udp, OnlyAConnectedSenderHearsOfAClosedPortAndOnlyOnce, 1) {
  Station a;
  const Address closed = Station().address;
  EXPECT_OK(a.socket.send_to("x", closed));
  settle();
  std::array<char, 1> room{};
  EXPECT_ERROR(a.socket.recv(room, 0us), Error::timed_out);
  EXPECT_ERROR(a.socket.send("x"), errc::destination_address_required);
  EXPECT_OK(a.socket.connect(closed));
  EXPECT_OK(a.socket.send("x"));
  EXPECT_ERROR(a.socket.recv(room), errc::connection_refused);
  EXPECT_ERROR(a.socket.recv(room, 0us), Error::timed_out);
  EXPECT_OK(a.socket.send("x"));
  settle();
  EXPECT_ERROR(a.socket.send("x"), errc::connection_refused);
}

FIBER_TEST(Udp, AConnectedSocketHearsItsPeerAlone, 1) {
  Station a;
  Station peer;
  Station stranger;
  EXPECT_ERROR(UdpSocket::bind(a.address), errc::address_in_use);
  EXPECT_OK(a.socket.connect(peer.address));
  EXPECT_OK(stranger.socket.send_to("stranger", a.address));
  EXPECT_OK(peer.socket.send_to("peer", a.address));
  EXPECT_EQ(a.next(), "peer");
}

FIBER_TEST(Udp, WorksOverIpv6, 1) {
  Result<UdpSocket> socket = UdpSocket::bind(Address::parse("::1", 0).value());
  if (!socket) GTEST_SKIP() << "no IPv6: " << socket.error().message();
  Station a{std::move(*socket)};
  std::string room(65'527, 'x');
  EXPECT_OK(a.socket.send_to(room, a.address));
  EXPECT_ERROR(a.socket.send_to(room + 'x', a.address), errc::message_size);
  EXPECT_EQ(a.socket.recv(room).value().from, a.address);
  EXPECT_ERROR(Station().socket.send_to("x", a.address), errc::address_family_not_supported);
}

FIBER_TEST(Udp, CloseEndsAReceive, 2) {
  Station a;
  std::array<char, 1> room{};
  TaskGroup group;
  group.spawn([&] { EXPECT_ERROR(a.socket.recv(room), Error::closed); });
  EXPECT_OK(sleep(200us));
  a.socket.close();
}

}  // namespace
}  // namespace weft::conformance
