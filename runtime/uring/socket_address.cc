#include "weft/runtime/uring/socket_address.h"

#include <cstring>

namespace weft::uring {

SocketAddress::SocketAddress(const Address& address) {
  if (address.family == Address::Family::v6) {
    storage = {.sin6_family = AF_INET6, .sin6_port = htons(address.port)};
    std::memcpy(&storage.sin6_addr, address.bytes.data(), sizeof storage.sin6_addr);
    return;
  }
  sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(address.port)};
  std::memcpy(&v4.sin_addr, address.bytes.data(), sizeof v4.sin_addr);
  size = sizeof v4;
  std::memcpy(&storage, &v4, size);
}

Address SocketAddress::to_address() const {
  Address address{.port = ntohs(storage.sin6_port)};  // Both forms have it in the same place.
  if (storage.sin6_family == AF_INET6) {
    address.family = Address::Family::v6;
    std::memcpy(address.bytes.data(), &storage.sin6_addr, sizeof storage.sin6_addr);
    return address;
  }
  sockaddr_in v4{};
  std::memcpy(&v4, &storage, sizeof v4);
  std::memcpy(address.bytes.data(), &v4.sin_addr, sizeof v4.sin_addr);
  return address;
}

}  // namespace weft::uring
