#include "weft/sim/network/udp_port.h"

#include <algorithm>
#include <bit>

#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using Family = Address::Family;

// About what Linux charges a datagram to the receive buffer.
std::size_t cost_of(std::size_t size) {
  constexpr std::size_t kHeaders = 380;
  constexpr std::size_t kRecord = 256;
  constexpr std::size_t kLeast = 576;
  constexpr std::size_t kLargestRounded = 16'384;
  const std::size_t whole = size + kHeaders;
  if (whole <= kLeast) return kRecord + kLeast;
  return kRecord + (whole <= kLargestRounded ? std::bit_ceil(whole) : whole);
}

}  // namespace

UdpPort::UdpPort(Machine& machine, std::uint64_t id) : Socket(machine, id) {
  sizes.recv = kUsualBuffer;
}

void UdpPort::close() {
  std::erase_if(machine_.host.udp_ports,
                [this](const auto& entry) { return entry.second == this; });
}

Result<std::shared_ptr<Device>> UdpPort::bind(const detail::Binding& binding) {
  Host& host = machine_.host;
  local_ = binding.address;
  if (!can_bind(machine_, local_)) return refuse(EADDRNOTAVAIL);
  if (local_.port == 0) {
    local_.port =
        host.find_free_port([&](std::uint16_t port) { return host.udp_ports.contains(port); });
  }
  const auto [first, end] = host.udp_ports.equal_range(local_.port);
  const auto is_in_the_way = [this](const auto& entry) {
    return overlap(entry.second->local_, local_);
  };
  if (local_.port == 0 || std::any_of(first, end, is_in_the_way)) return refuse(EADDRINUSE);
  host.udp_ports.emplace(local_.port, this);
  return shared_from_this();
}

Result<Route> UdpPort::route_to(const Address& address) const {
  if (local_.family == Family::v4 && address.family == Family::v6) return refuse(EAFNOSUPPORT);
  std::optional<Route> route = find_route(machine_, address);
  if (!route || (!is_wildcard(local_) && local_.family != address.family))
    return refuse(ENETUNREACH);
  if (is_loopback(local_) && route->machine != &machine_) return refuse(EINVAL);
  if (!is_wildcard(local_)) route->source = local_;
  route->source.port = local_.port;
  return *route;
}

Result<> UdpPort::set_peer(const Address& address) {
  const Result<Route> route = route_to(address);
  if (!route) return detail::failure(route.error());
  local_ = route->source;
  peer_ = route->target;
  return {};
}

Result<> UdpPort::shutdown(detail::Shut /*how*/) {
  is_shut_ = true;
  make_progress();
  return {};
}

Progress UdpPort::attempt(Operation& operation) {
  if (operation.kind == Operation::Kind::recv_from) return recv(operation);
  if (operation.kind == Operation::Kind::send_to) return send(operation.source, operation.address);
  return peer_ ? send(operation.source, *peer_) : -EDESTADDRREQ;
}

Progress UdpPort::recv(Operation& operation) {
  if (error_ != 0) return take_error();
  if (inbox_.empty()) return is_shut_ ? Progress(0) : std::nullopt;
  const Packet packet = std::move(inbox_.front());
  inbox_.pop_front();
  inbox_cost_ -= cost_of(packet.bytes.size());
  std::ranges::copy(
      std::span(packet.bytes).first(std::min(packet.bytes.size(), operation.destination.size())),
      operation.destination.begin());
  operation.address = packet.route.source;
  return packet.bytes.size();
}

int UdpPort::send(std::span<const std::byte> bytes, const Address& address) {
  constexpr std::size_t kLargestV4 = 65'507;
  constexpr std::size_t kLargestV6 = 65'527;
  constexpr unsigned kDoublingsOfLateness = 10;
  if (address.port == 0) return -EINVAL;
  const Result<Route> route = route_to(address);
  if (!route) return -route.error().value();
  if (bytes.size() > (address.family == Family::v4 ? kLargestV4 : kLargestV6)) return -EMSGSIZE;
  if (error_ != 0) return take_error();

  Packet packet{*route, {bytes.begin(), bytes.end()}};
  const Clock::time_point now = world().timeline.now();
  last_arrival_ =
      std::max(last_arrival_ + 1ns, now + draw_latency(dice_, machine_, *route->machine));
  const Clock::duration delay = last_arrival_ - now;
  auto blow = world().saboteur.strike(
      machine_, dice_, Fault::packet_loss | Fault::packet_duplication | Fault::packet_reordering);
  if (!blow || blow->fault == Fault::packet_duplication)
    launch(blow ? packet : std::move(packet), delay);
  if (blow && blow->fault != Fault::packet_loss) {
    // NOLINTNEXTLINE(bugprone-use-after-move): only without a blow was it moved.
    launch(std::move(packet),
           delay + blow->dice.draw_time(Stream::detail, 1ms, kDoublingsOfLateness));
  }
  return static_cast<int>(bytes.size());
}

void UdpPort::launch(Packet packet, Clock::duration delay) {
  world().timeline.after(delay, [self = shared_from_this(), own = std::move(packet)]() mutable {
    self->deliver(std::move(own));
  });
}

bool UdpPort::wants(const Route& route) const {
  return covers(local_, route.target) && (!peer_ || *peer_ == route.source);
}

void UdpPort::deliver(Packet packet) {
  Links& links = world().links;
  Machine& target = *packet.route.machine;
  const Passage passage = links.passage(machine_, target);
  if (passage == Passage::held) {
    links.await_release([self = shared_from_this(), own = std::move(packet)]() mutable {
      self->deliver(std::move(own));
    });
    return;
  }
  if (passage == Passage::cut) return;

  const auto [first, end] = target.host.udp_ports.equal_range(packet.route.target.port);
  const auto found = std::find_if(
      first, end, [&](const auto& entry) { return entry.second->wants(packet.route); });
  if (found == end) {
    if (peer_ != packet.route.target || links.passage(target, machine_) != Passage::open) return;
    error_ = ECONNREFUSED;
    return make_progress();
  }
  UdpPort& receiver = *found->second;
  const std::size_t cost = cost_of(packet.bytes.size());
  if (!receiver.inbox_.empty() && receiver.inbox_cost_ + cost > receiver.sizes.recv) return;
  receiver.inbox_cost_ += cost;
  receiver.inbox_.push_back(std::move(packet));
  receiver.make_progress();
}

}  // namespace weft::sim
