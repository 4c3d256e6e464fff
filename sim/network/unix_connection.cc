#include "weft/sim/network/unix_connection.h"

#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using detail::Shut;

// Linux charges each send for its record too, so a few hundred small ones fill the buffer.
constexpr std::size_t kCostOfASend = 768;

class UnixPort final : public ListeningSocket {
 public:
  using ListeningSocket::ListeningSocket;

  std::vector<std::weak_ptr<Device>> callers;  // They wait for room in the backlog.

 private:
  void on_room() override {
    for (const auto& caller : std::exchange(callers, {})) {
      if (const auto alive = caller.lock()) alive->make_progress();
    }
  }
};

}  // namespace

UnixConnection::~UnixConnection() {
  if (peer_ != nullptr) peer_->peer_ = nullptr;
}

Result<std::shared_ptr<Device>> UnixConnection::bind(const detail::Binding& binding) {
  auto port = std::make_shared<UnixPort>(machine_, dice_.id, binding.options.backlog);
  const Result<InodePointer> file = machine_.disk.names.make(binding.path, Inode::Kind::socket);
  if (!file)
    return refuse(file.error() == std::errc::file_exists ? EADDRINUSE : file.error().value());
  (*file)->listener = port;
  return port;
}

Result<> UnixConnection::shutdown(Shut how) {
  send_is_shut_ |= how != Shut::recv;
  recv_is_shut_ |= how != Shut::send;
  if (peer_ != nullptr) {
    peer_->recv_is_shut_ |= send_is_shut_;
    peer_->send_is_shut_ |= recv_is_shut_;
    peer_->make_progress();
  }
  make_progress();
  return {};
}

void UnixConnection::release(bool resets_peer) {
  UnixConnection* peer = std::exchange(peer_, nullptr);
  if (peer == nullptr) return;
  peer->peer_ = nullptr;
  peer->send_is_shut_ = peer->recv_is_shut_ = true;
  if (resets_peer) peer->error_ = ECONNRESET;
  peer->make_progress();
}

Progress UnixConnection::attempt(Operation& operation) {
  if (operation.kind == Operation::Kind::connect) return connect(operation.path);
  return operation.kind == Operation::Kind::send ? send(operation) : recv(operation);
}

Progress UnixConnection::connect(std::string_view path) {
  const Result<InodePointer> file = machine_.disk.names.find(path);
  if (!file) return -file.error().value();
  const auto port = std::static_pointer_cast<UnixPort>((*file)->listener.lock());
  if (port == nullptr || !port->is_listening()) return -ECONNREFUSED;
  if (port->is_full()) {
    port->callers.push_back(weak_from_this());
    return std::nullopt;
  }
  auto server = std::make_shared<UnixConnection>(machine_, derive_id(dice_.id, 0));
  server->peer_ = this;
  peer_ = server.get();
  port->enqueue(std::move(server));
  return 0;
}

Progress UnixConnection::recv(Operation& operation) {
  if (!inbox_.empty()) {
    const int count = receive(operation);
    for (std::size_t left = count; left != 0;) {
      const std::size_t taken = std::min(left, sends_.front());
      left -= taken;
      sends_.front() -= taken;
      if (sends_.front() == 0) sends_.pop_front();
    }
    if (peer_ != nullptr) peer_->make_progress();
    return count;
  }
  if (error_ != 0) return take_error();
  return recv_is_shut_ ? Progress(0) : std::nullopt;
}

Progress UnixConnection::send(const Operation& operation) {
  if (send_is_shut_) return -EPIPE;
  if (operation.source.empty()) return 0;
  if (peer_->inbox_.size() + kCostOfASend * peer_->sends_.size() >= sizes.send) return std::nullopt;
  const int count = take_offer(operation, peer_->inbox_, sizes.send - peer_->inbox_.size());
  peer_->sends_.push_back(count);
  peer_->make_progress();
  return count;
}

}  // namespace weft::sim
