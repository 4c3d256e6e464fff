// What all sockets have in common.
//
// The calls that wait are for fibers; isolates stage theirs (isolate/stage.h). Each fails with
// Linux's errno, Error::closed, Error::cancelled or Error::timed_out, and an interrupted call loses
// no byte and no connection.
#pragma once

#include "weft/runtime/io/descriptor.h"
#include "weft/runtime/platform/backend.h"

namespace weft::detail {

class Socket : public Closable {
 public:
  using Closable::Closable;

  // Linux doubles the size, and keeps it within limits of its own.
  [[nodiscard]] Result<> set_send_buffer_size(std::size_t size);
  [[nodiscard]] Result<> set_recv_buffer_size(std::size_t size);

 protected:
  Result<> set(SocketOption option, std::uint64_t value);
  Result<Address> address_of(End end) const;
};

Result<Descriptor::Owner> open_socket(Protocol protocol, Address::Family family = {});
// A socket that listens, or that takes datagrams. It does not wait.
Result<Descriptor::Owner> open_bound(Protocol protocol, const Binding& binding, Site site);

}  // namespace weft::detail
