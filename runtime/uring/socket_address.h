#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "weft/runtime/platform/address.h"

namespace weft::uring {

// An Address, or the path of a Unix socket, as the kernel takes it.
struct SocketAddress {
  SocketAddress() = default;
  // The path counts, if there is one.
  explicit SocketAddress(const Address& address, std::string_view path = {}) {
    assign(address, path);
  }
  void assign(const Address& address, std::string_view path = {});

  static Address to_address(const sockaddr& address);
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  sockaddr_storage storage;
  socklen_t size = sizeof storage;
};

}  // namespace weft::uring
