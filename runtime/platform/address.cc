#include "weft/runtime/platform/address.h"

#include <arpa/inet.h>

#include "weft/runtime/platform/text.h"

namespace weft {

Result<Address> Address::parse(std::string_view host, std::uint16_t port) {
  const std::string text(detail::trim(host));
  const bool is_v6 = text.contains(':');
  Address address{.port = port, .family = is_v6 ? Family::v6 : Family::v4};
  if (text.contains('\0') ||
      inet_pton(is_v6 ? AF_INET6 : AF_INET, text.c_str(), address.bytes.data()) != 1) {
    return detail::failure(detail::from_errno(EINVAL));
  }
  constexpr std::array<std::uint8_t, 12> kMappedV4 = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  if (std::equal(kMappedV4.begin(), kMappedV4.end(), address.bytes.begin())) {
    return Address{{address.bytes[12], address.bytes[13], address.bytes[14], address.bytes[15]},
                   port};
  }
  return address;
}

std::string Address::to_string() const {
  const bool is_v6 = family == Family::v6;
  std::array<char, INET6_ADDRSTRLEN> text{};
  const std::string host =
      inet_ntop(is_v6 ? AF_INET6 : AF_INET, bytes.data(), text.data(), text.size());
  return (is_v6 ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

}  // namespace weft
