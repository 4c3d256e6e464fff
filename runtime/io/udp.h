#pragma once

#include "weft/runtime/io/socket.h"

namespace weft {

struct Datagram {
  std::size_t size;   // Of what was kept.
  bool is_truncated;  // It did not fit, and the rest is lost.
  Address from;
};

// Any number of sends and receives may be in flight.
class UdpSocket : public detail::Socket {
 public:
  using Socket::Socket;

  // It does not wait, so any thread may call it, also before a run. Port 0 picks a free one.
  [[nodiscard]] static Result<UdpSocket> bind(const Address& address, Site site = Site::current());

  // Takes datagrams from `peer` alone, and makes it the target of send(). If one finds its port
  // closed, the next call fails with ECONNREFUSED.
  [[nodiscard]] Result<> connect(const Address& peer, Site site = Site::current());

  // A datagram has at most 65,507 bytes, or 65,527 over IPv6. Success does not mean delivery.
  [[nodiscard]] Result<> send_to(Bytes bytes, const Address& address, Deadline deadline = {},
                                 Site site = Site::current());
  [[nodiscard]] Result<> send(Bytes bytes, Deadline deadline = {}, Site site = Site::current());

  [[nodiscard]] Result<Datagram> recv(WritableBytes into, Deadline deadline = {},
                                      Site site = Site::current());

  [[nodiscard]] Result<Address> local_address() const { return address_of(detail::End::local); }
};

namespace detail {
Datagram datagram_of(const Operation& received);
}

}  // namespace weft
