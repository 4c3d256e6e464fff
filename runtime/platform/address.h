#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "weft/runtime/platform/error.h"

namespace weft {

// An IP address and a port. An IPv4 peer of an IPv6 socket has its IPv4 address.
struct Address {
  enum class Family : std::uint8_t { v4, v6 };

  // 127.0.0.1. Listening on port 0 picks a free one.
  static constexpr Address loopback(std::uint16_t port = 0) { return {{127, 0, 0, 1}, port}; }

  // 0.0.0.0: listening on it takes connections from other machines too.
  static constexpr Address any(std::uint16_t port = 0) { return {{}, port}; }

  // From a numeric host such as "10.0.0.7" or "::1". Fails with EINVAL.
  [[nodiscard]] static Result<Address> parse(std::string_view host, std::uint16_t port);

  // "127.0.0.1:80" or "[::1]:80".
  std::string to_string() const;

  bool operator==(const Address&) const = default;

  std::array<std::uint8_t, 16> bytes{};  // In network order. IPv4 uses the first four.
  std::uint16_t port = 0;
  Family family = Family::v4;
};

}  // namespace weft
