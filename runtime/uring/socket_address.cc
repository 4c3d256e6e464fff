#include "weft/runtime/uring/socket_address.h"

#include <sys/un.h>

#include <cstring>

namespace weft::uring {

void SocketAddress::assign(const Address& address, std::string_view path) {
  const auto keep = [this](const auto& form) { std::memcpy(&storage, &form, size = sizeof form); };
  if (!path.empty()) {
    sockaddr_un local{.sun_family = AF_UNIX};
    path.copy(local.sun_path, sizeof local.sun_path - 1);
    keep(local);
  } else if (address.family == Address::Family::v6) {
    sockaddr_in6 v6{.sin6_family = AF_INET6, .sin6_port = htons(address.port)};
    std::memcpy(&v6.sin6_addr, address.bytes.data(), sizeof v6.sin6_addr);
    keep(v6);
  } else {
    sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(address.port)};
    std::memcpy(&v4.sin_addr, address.bytes.data(), sizeof v4.sin_addr);
    keep(v4);
  }
}

Address SocketAddress::to_address(const sockaddr& address) {
  sockaddr_in v4{};
  std::memcpy(&v4, &address, sizeof v4);
  Address result{.port = ntohs(v4.sin_port)};  // Both forms have it in the same place.
  if (v4.sin_family != AF_INET6) {
    std::memcpy(result.bytes.data(), &v4.sin_addr, sizeof v4.sin_addr);
    return result;
  }
  const in6_addr& v6 = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  const std::size_t size = IN6_IS_ADDR_V4MAPPED(&v6) ? sizeof v4.sin_addr : sizeof v6;
  std::memcpy(result.bytes.data(), std::end(v6.s6_addr) - size, size);
  if (size == sizeof v6) result.family = Address::Family::v6;
  return result;
}

}  // namespace weft::uring
