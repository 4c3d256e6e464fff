#pragma once

#include "weft/sim/network/socket.h"

namespace weft::sim {

// One end of a Unix stream. There is no wire: each call acts on the other end at once.
class UnixConnection final : public StreamEnd, public std::enable_shared_from_this<UnixConnection> {
 public:
  UnixConnection(Machine& machine, std::uint64_t id) : StreamEnd(machine, id) {
    sizes.send = kUsualBuffer;
  }
  ~UnixConnection() override;

  void close() override { release(!inbox_.empty()); }
  void abandon() override { release(true); }
  Result<std::shared_ptr<Device>> bind(const detail::Binding& binding) override;
  Result<> shutdown(detail::Shut how) override;

 private:
  Progress attempt(Operation& operation) override;
  Progress connect(std::string_view path);
  Progress recv(Operation& operation);
  Progress send(const Operation& operation);
  void release(bool resets_peer);

  UnixConnection* peer_ = nullptr;
  std::deque<std::size_t> sends_;  // What the inbox still has of each.
};

}  // namespace weft::sim
