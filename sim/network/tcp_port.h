// A TCP listener, and the rules for who may have a port.
#pragma once

#include "weft/sim/network/socket.h"

namespace weft::sim {

class TcpPort final : public ListeningSocket {
 public:
  static Result<std::shared_ptr<Device>> open(Machine& machine, std::uint64_t id,
                                              const detail::Binding& binding);
  // Null if there is none. Where several share the port, `dice` picks one.
  static TcpPort* find(Machine& machine, const Address& address, Dice& dice);
  // Or 0.
  static std::uint16_t find_free(Machine& machine);

  TcpPort(Machine& machine, std::uint64_t id, const Address& address, const ListenOptions& options)
      : ListeningSocket(machine, id, options.backlog), address_(address), options_(options) {}

  bool allows_reuse() const { return options_.reuse_address || options_.reuse_port; }

  void close() override;
  Result<Address> address_of(detail::End /*end*/) const override { return address_; }

 private:
  static bool is_in_use(const Machine& machine, const Address& address,
                        const ListenOptions& options);

  Address address_;
  ListenOptions options_;
};

}  // namespace weft::sim
