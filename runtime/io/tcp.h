// TCP, over IPv4 and IPv6.
#pragma once

#include <chrono>

#include "weft/runtime/io/stream.h"

namespace weft {

class TcpStream : public StreamSocket {
 public:
  using StreamSocket::StreamSocket;

  [[nodiscard]] static Result<TcpStream> connect(const Address& address, Deadline deadline = {},
                                                 Site site = Site::current());

  [[nodiscard]] Result<Address> local_address() const { return address_of(detail::End::local); }
  [[nodiscard]] Result<Address> peer_address() const { return address_of(detail::End::peer); }

  // TCP_NODELAY, which is on at first.
  [[nodiscard]] Result<> set_no_delay(bool is_on);

  // Probes a silent peer at this interval, and gives up with ETIMEDOUT after three probes. At most
  // 32,767 seconds; 0, as at first, is never.
  [[nodiscard]] Result<> set_keep_alive(std::chrono::seconds interval);

  // Closes with a reset: unsent bytes are dropped, and the peer gets ECONNRESET.
  void abort(Site site = Site::current());
};

class TcpListener : public detail::Socket {
 public:
  using Socket::Socket;

  // It does not wait, so any thread may call it, also before a run.
  [[nodiscard]] static Result<TcpListener> listen(const Address& address,
                                                  const ListenOptions& options = {},
                                                  Site site = Site::current());

  [[nodiscard]] Result<TcpStream> accept(Deadline deadline = {}, Site site = Site::current());

  [[nodiscard]] Result<Address> local_address() const { return address_of(detail::End::local); }
};

}  // namespace weft
