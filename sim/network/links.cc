#include "weft/sim/network/links.h"

#include <algorithm>

#include "weft/runtime/platform/text.h"
#include "weft/sim/network/tcp_connection.h"
#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

bool is_in(const Group& group, std::size_t index) { return index < group.size() && group[index]; }

bool blocks(const Links::Blockage& blockage, std::size_t from, std::size_t to) {
  return (is_in(blockage.from, from) && is_in(blockage.to, to)) ||
         (blockage.is_two_way && is_in(blockage.from, to) && is_in(blockage.to, from));
}

std::vector<Address> addresses_of(std::string_view name) {
  using Family = Address::Family;
  if (const Result<Address> numeric = Address::parse(name, 0)) return {*numeric};
  if (detail::fold_case(name) == "localhost") return {loopback(Family::v4), loopback(Family::v6)};
  const Machine* machine = world().find_machine(name);
  if (machine == nullptr) return {};
  return {Host::address_of(machine->index, Family::v4)};
}

}  // namespace

std::optional<Route> find_route(Machine& from, const Address& to) {
  if (is_wildcard(to) || is_loopback(to)) {
    Route route{&from, loopback(to.family), is_wildcard(to) ? loopback(to.family) : to};
    route.target.port = to.port;
    return route;
  }
  const std::optional<std::size_t> index = Host::index_of(to);
  if (!index || *index >= world().machines.size()) return std::nullopt;
  return Route{world().machines[*index].get(), Host::address_of(from.index, to.family), to};
}

bool can_bind(Machine& machine, const Address& address) {
  const std::optional<Route> route = find_route(machine, address);
  return route && route->machine == &machine;
}

Clock::duration draw_latency(Dice& dice, const Machine& from, const Machine& to) {
  constexpr unsigned kDoublings = 9;
  return dice.draw_time(Stream::network, &from == &to ? 10us : 50us, kDoublings);
}

void look_up(Operation& operation) {
  Machine& machine = *world().process().machine;
  world().timeline.after(draw_latency(machine.dice, machine, machine), [&operation] {
    if (operation.is_cancelled) return complete(operation, -ECANCELED);
    const std::vector<Address> found = addresses_of(operation.path);
    operation.path = {};  // It is in the buffer.
    operation.buffer = Buffer(std::as_bytes(std::span(found)));
    complete(operation, found.empty() ? -static_cast<int>(Error::unknown_host) : 0);
  });
}

void Links::reset() {
  blockages_.clear();
  held_.clear();
}

Passage Links::passage(const Machine& from, const Machine& to) const {
  Passage worst = to.has_power() ? Passage::open : Passage::cut;
  if (&from == &to) return worst;
  for (const auto& [number, blockage] : blockages_) {
    if (blocks(blockage, from.index, to.index)) worst = std::max(worst, blockage.effect);
  }
  return worst;
}

std::uint64_t Links::block(Blockage blockage) {
  blockages_.emplace(++blockages_made_, std::move(blockage));
  unsettle();
  return blockages_made_;
}

void Links::unsettle() {
  for (const auto& machine : world().machines) {
    for (const auto& [port, connection] : machine->host.connections) connection->watch_peer();
  }
}

void Links::lift(std::uint64_t number) {
  blockages_.erase(number);
  release();
}

void Links::lift_all() {
  blockages_.clear();
  release();
}

void Links::release() {
  for (auto& retry : std::exchange(held_, {})) retry();
}

std::string describe(const Links::Blockage& blockage) {
  std::string near;
  std::string far;
  for (const auto& machine : world().machines) {
    if (is_in(blockage.from, machine->index)) near += ' ' + machine->options.name;
    if (is_in(blockage.to, machine->index)) far += ' ' + machine->options.name;
  }
  return (blockage.effect == Passage::held ? "hold" : "partition") + near +
         (blockage.is_two_way ? " |" : " ->|") + far;
}

}  // namespace weft::sim
