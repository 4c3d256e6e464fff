#include "weft/runtime/io/udp.h"

#include "weft/runtime/io/perform.h"
#include "weft/runtime/io/stream.h"

namespace weft {

using namespace detail;
using Kind = Command::Kind;

Result<UdpSocket> UdpSocket::bind(const Address& address, Site site) {
  return wrap<UdpSocket>(open_bound(
      Protocol::udp, {.address = address, .options = {.reuse_address = false}, .listens = false},
      site));
}

Result<> UdpSocket::connect(const Address& peer, Site site) {
  step(Action::connect, descriptor_of(*this), site);
  return with_number([&](int number) { return backend().set_peer(number, peer); });
}

Result<> UdpSocket::send_to(Bytes bytes, const Address& address, Deadline deadline, Site site) {
  return perform({.kind = Kind::send_to, .address = address, .source = bytes}, descriptor_of(*this),
                 deadline, site);
}

Result<> UdpSocket::send(Bytes bytes, Deadline deadline, Site site) {
  return perform({.kind = Kind::send, .source = bytes}, descriptor_of(*this), deadline, site);
}

Result<Datagram> UdpSocket::recv(WritableBytes into, Deadline deadline, Site site) {
  return perform({.kind = Kind::recv_from, .destination = into}, descriptor_of(*this), deadline,
                 site, datagram_of);
}

Datagram detail::datagram_of(const Operation& received) {
  const std::size_t whole = received.result;
  const std::size_t room = received.destination.size();
  return {std::min(whole, room), whole > room, received.address};
}

}  // namespace weft
