#include "weft/sim/network/tcp_port.h"

#include <algorithm>
#include <ranges>

#include "weft/sim/network/tcp_connection.h"
#include "weft/sim/world.h"

namespace weft::sim {
namespace {

template <class Map>
auto on_port(const Map& map, std::uint16_t port) {
  const auto [first, end] = map.equal_range(port);
  return std::ranges::subrange(first, end) | std::views::values;
}

}  // namespace

bool TcpPort::is_in_use(const Machine& machine, const Address& address,
                        const ListenOptions& options) {
  const Host& host = machine.host;
  const auto is_in_the_way = [&](const Address& other, bool allows_reuse) {
    return overlap(address, other) &&
           !(allows_reuse && (options.reuse_address || options.reuse_port));
  };
  for (const TcpPort* other : on_port(host.listeners, address.port)) {
    if (overlap(address, other->address_) && !(options.reuse_port && other->options_.reuse_port))
      return true;
  }
  for (const auto& other : on_port(host.connections, address.port)) {
    if (other->holds_port() && is_in_the_way(other->local(), other->allows_reuse())) return true;
  }
  return std::ranges::any_of(on_port(host.time_waits, address.port),
                             [&](const Host::TimeWait& other) {
                               return other.end > world().timeline.now() &&
                                      is_in_the_way(other.address, other.allows_reuse);
                             });
}

std::uint16_t TcpPort::find_free(Machine& machine) {
  Host& host = machine.host;
  return host.find_free_port([&](std::uint16_t port) {
    return host.listeners.contains(port) || host.connections.contains(port);
  });
}

Result<std::shared_ptr<Device>> TcpPort::open(Machine& machine, std::uint64_t id,
                                              const detail::Binding& binding) {
  Address address = binding.address;
  if (!can_bind(machine, address)) return refuse(EADDRNOTAVAIL);
  if (address.port == 0) {
    address.port = find_free(machine);
    if (address.port == 0) return refuse(EADDRINUSE);
  } else if (is_in_use(machine, address, binding.options)) {
    return refuse(EADDRINUSE);
  }
  auto port = std::make_shared<TcpPort>(machine, id, address, binding.options);
  machine.host.listeners.emplace(address.port, port.get());
  return port;
}

TcpPort* TcpPort::find(Machine& machine, const Address& address, Dice& dice) {
  std::vector<TcpPort*> found;
  for (TcpPort* each : on_port(machine.host.listeners, address.port)) {
    if (covers(each->address_, address)) found.push_back(each);
  }
  return found.empty() ? nullptr : found[dice.roll(found.size())];
}

void TcpPort::close() {
  std::erase_if(machine_.host.listeners,
                [this](const auto& entry) { return entry.second == this; });
  ListeningSocket::close();
}

}  // namespace weft::sim
