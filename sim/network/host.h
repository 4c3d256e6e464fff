// One node's addresses and ports. Like a kernel's, they outlive its processes.
#pragma once

#include <map>
#include <memory>

#include "weft/runtime/platform/backend.h"

namespace weft::sim {

class TcpConnection;
class TcpPort;
class UdpPort;

bool is_wildcard(const Address& address);
bool is_loopback(const Address& address);
Address loopback(Address::Family family);
// Whether a socket that is bound to `bound` gets what is sent to `address`, ports aside.
bool covers(const Address& bound, const Address& address);
inline bool overlap(const Address& a, const Address& b) { return covers(a, b) || covers(b, a); }

struct Host {
  using Connections = std::multimap<std::uint16_t, std::shared_ptr<TcpConnection>>;

  struct TimeWait {
    Address address;
    Clock::time_point end;
    bool allows_reuse;
  };

  // Node number n, from 0, is 10.0.0.1 + n and fd00::1 + n.
  static Address address_of(std::size_t index, Address::Family family);
  // The number, whether or not there is such a node.
  static std::optional<std::size_t> index_of(const Address& address);

  // The next of the ephemeral ports for which `is_taken` is false, or 0.
  template <class IsTaken>
  std::uint16_t find_free_port(IsTaken is_taken) {
    constexpr unsigned kFirst = 32768;
    constexpr unsigned kCount = 28232;
    for (unsigned tries = 0; tries < kCount; ++tries) {
      const auto port = static_cast<std::uint16_t>(kFirst + ports_given++ % kCount);
      if (!is_taken(port)) return port;
    }
    return 0;
  }

  // All by their local port.
  std::multimap<std::uint16_t, TcpPort*> listeners;
  Connections connections;  // Closed ones too, until they have nothing left to do.
  std::map<std::uint16_t, TimeWait> time_waits;
  std::multimap<std::uint16_t, UdpPort*> udp_ports;
  unsigned ports_given = 0;
};

}  // namespace weft::sim
