#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "weft/runtime/platform/address.h"

namespace weft::uring {

// An Address as the kernel takes it.
struct SocketAddress {
  SocketAddress() = default;
  explicit SocketAddress(const Address& address);

  Address to_address() const;
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  sockaddr_in6 storage{};  // The larger of the two forms.
  socklen_t size = sizeof storage;
};

}  // namespace weft::uring
