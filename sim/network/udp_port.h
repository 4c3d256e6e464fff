#pragma once

#include "weft/sim/network/links.h"
#include "weft/sim/network/socket.h"

namespace weft::sim {

// A UDP socket. Without faults, its datagrams arrive in the order in which it sent them.
class UdpPort final : public Socket, public std::enable_shared_from_this<UdpPort> {
 public:
  UdpPort(Machine& machine, std::uint64_t id);

  void close() override;
  Result<std::shared_ptr<Device>> bind(const detail::Binding& binding) override;
  Result<> set_peer(const Address& address) override;
  Result<Address> address_of(detail::End /*end*/) const override { return local_; }
  Result<> shutdown(detail::Shut how) override;

 private:
  struct Packet {
    Route route;
    std::vector<std::byte> bytes;
  };

  Progress attempt(Operation& operation) override;
  Progress recv(Operation& operation);
  int send(std::span<const std::byte> bytes, const Address& address);
  Result<Route> route_to(const Address& address) const;
  void launch(Packet packet, Clock::duration delay);
  void deliver(Packet packet);
  bool wants(const Route& route) const;

  Address local_;
  std::optional<Address> peer_;
  std::deque<Packet> inbox_;
  std::size_t inbox_cost_ = 0;
  Clock::time_point last_arrival_;
  bool is_shut_ = false;
};

}  // namespace weft::sim
