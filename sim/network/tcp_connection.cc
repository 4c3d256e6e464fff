// The user's side of a connection. tcp_segments.cc has the wire's.
#include "weft/sim/network/tcp_connection.h"

#include "weft/sim/network/tcp_port.h"
#include "weft/sim/world.h"

namespace weft::sim {

using detail::Shut;
using detail::SocketOption;

TcpConnection::TcpConnection(Machine& machine, std::uint64_t id) : StreamEnd(machine, id) {
  next_arrival_.callback = call_of<&TcpConnection::deliver>(*this);
  next_probe_.callback = call_of<&TcpConnection::probe_peer>(*this);
}

TcpConnection::~TcpConnection() {
  world().timeline.cancel(next_arrival_);
  world().timeline.cancel(next_probe_);
  if (peer_ != nullptr) peer_->peer_ = nullptr;
}

Result<std::shared_ptr<Device>> TcpConnection::bind(const detail::Binding& binding) {
  return TcpPort::open(machine_, dice_.id, binding);
}

Result<> TcpConnection::set_option(SocketOption option, int value) {
  if (option == SocketOption::reset_on_close) resets_on_close_ = value != 0;
  if (option == SocketOption::keep_alive) keep_alive_ = std::chrono::seconds(value);
  watch_peer();
  Result<> result = StreamEnd::set_option(option, value);
  if (peer_ != nullptr) peer_->pump();
  return result;
}

Result<Address> TcpConnection::address_of(detail::End end) const {
  if (end == detail::End::local) return local_;
  if (state_ != State::connected) return refuse(ENOTCONN);
  return remote_;
}

Result<> TcpConnection::shutdown(Shut how) {
  if (state_ != State::connected) return refuse(ENOTCONN);
  if (how == Shut::reset) send_reset();
  send_is_shut_ |= how != Shut::recv;
  recv_is_shut_ |= how != Shut::send;
  pump();
  make_progress();
  return {};
}

void TcpConnection::close() {
  is_closed_ = send_is_shut_ = recv_is_shut_ = true;
  if (state_ != State::connected) return vanish();
  resets_on_close_ || !inbox_.empty() ? send_reset() : pump();
  world().timeline.cancel(next_probe_);
  watch_peer();
}

void TcpConnection::abandon() {
  resets_on_close_ = true;
  close();
}

Progress TcpConnection::attempt(Operation& operation) {
  if (operation.kind == Operation::Kind::connect) return connect(operation.address);
  return operation.kind == Operation::Kind::send ? send(operation) : recv(operation);
}

Progress TcpConnection::connect(const Address& address) {
  if (state_ == State::connecting) return std::nullopt;
  if (state_ != State::fresh) return take_error();
  const std::optional<Route> route = find_route(machine_, address);
  if (!route) return -ENETUNREACH;
  local_ = route->source;
  local_.port = TcpPort::find_free(machine_);
  if (local_.port == 0) return -EADDRNOTAVAIL;
  remote_ = route->target;
  remote_machine_ = route->machine;
  state_ = State::connecting;
  enrol();
  transmit(Segment::Kind::connect);
  return std::nullopt;
}

Progress TcpConnection::recv(Operation& operation) {
  if (!inbox_.empty()) {
    const int count = receive(operation);
    if (peer_ != nullptr) peer_->pump();
    return count;
  }
  if (peer_finished_) return 0;
  if (error_ != 0) return take_error();
  return state_ == State::over || recv_is_shut_ ? Progress(0) : std::nullopt;
}

Progress TcpConnection::send(const Operation& operation) {
  if (error_ != 0) return take_error();
  if (state_ == State::over || send_is_shut_) return -EPIPE;
  if (operation.source.empty()) return 0;
  if (outbox_.size() >= sizes.send) return std::nullopt;
  const int count = take_offer(operation, outbox_, sizes.send - outbox_.size());
  pump();
  return count;
}

}  // namespace weft::sim
