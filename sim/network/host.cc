#include "weft/sim/network/host.h"

namespace weft::sim {
namespace {

using Family = Address::Family;

// Where the node's number lies in an address.
std::size_t place_of_number(Family family) { return family == Family::v4 ? 2 : 14; }

}  // namespace

bool is_wildcard(const Address& address) { return address.bytes == Address().bytes; }

Address loopback(Family family) {
  if (family == Family::v4) return Address::loopback();
  Address address{.family = family};
  address.bytes.back() = 1;
  return address;
}

bool is_loopback(const Address& address) {
  const Address own = loopback(address.family);
  return address.family == Family::v4 ? address.bytes[0] == own.bytes[0]
                                      : address.bytes == own.bytes;
}

bool covers(const Address& bound, const Address& address) {
  // The IPv6 wildcard takes IPv4 too.
  if (is_wildcard(bound)) return bound.family == Family::v6 || bound.family == address.family;
  return bound.family == address.family && bound.bytes == address.bytes;
}

Address Host::address_of(std::size_t index, Family family) {
  Address address{.family = family};
  address.bytes[0] = family == Family::v4 ? 10 : 0xfd;
  address.bytes[place_of_number(family)] = (index + 1) >> 8U;
  address.bytes[place_of_number(family) + 1] = index + 1;
  return address;
}

std::optional<std::size_t> Host::index_of(const Address& address) {
  const std::size_t place = place_of_number(address.family);
  const std::size_t number = address.bytes[place] * 256 + address.bytes[place + 1];
  if (number == 0 || address_of(number - 1, address.family).bytes != address.bytes)
    return std::nullopt;
  return number - 1;
}

}  // namespace weft::sim
