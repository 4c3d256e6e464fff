// The wire's side of a connection: what is sent, when it arrives, and what that does.
#include "weft/sim/network/tcp_connection.h"
#include "weft/sim/network/tcp_port.h"
#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

// Linux's, under its default sysctls.
constexpr Clock::duration kFirstConnectRetry = 1s;
constexpr Clock::duration kConnectTimeout = 127s;
constexpr Clock::duration kFirstRetransmission = 200ms;
constexpr Clock::duration kSlowestRetransmission = 120s;
constexpr Clock::duration kSendTimeout = 924s;
constexpr Clock::duration kTimeWait = 60s;
constexpr Clock::duration kOrphanTimeout = 60s;
constexpr int kWindowProbes = 14;
constexpr std::size_t kFirstCongestionWindow = 14'480;

}  // namespace

void TcpConnection::enrol() {
  entry_ = machine_.host.connections.emplace(local_.port, shared_from_this());
}

void TcpConnection::pump() {
  if (state_ != State::connected || is_resetting_) return;
  std::size_t size = outbox_.size() - in_flight_;
  if (peer_ != nullptr) {
    const std::size_t used = peer_->inbox_.size() + in_flight_;
    size = std::min(size, peer_->sizes.recv - std::min(used, peer_->sizes.recv));
  }
  if (size != 0) transmit(Segment::Kind::data, size);
  if (send_is_shut_ && in_flight_ == outbox_.size() && !std::exchange(has_sent_finish_, true)) {
    finished_first_ = !peer_finished_;
    transmit(Segment::Kind::finish);
  }
  if (in_flight_ != outbox_.size()) watch_peer();
}

void TcpConnection::transmit(Segment::Kind kind, std::size_t size) {
  Timeline& timeline = world().timeline;
  const Clock::time_point arrival =
      timeline.now() + draw_latency(dice_, machine_, *remote_machine_);
  if (segments_.empty()) timeline.set(next_arrival_, arrival);
  segments_.push_back({arrival, kind, size});
  in_flight_ += size;
}

// What is on its way still arrives, and the rest is dropped.
void TcpConnection::send_reset() {
  if (std::exchange(is_resetting_, true)) return;
  if (stalled_for_ != 0s) return vanish();
  outbox_.keep_first(in_flight_);
  transmit(Segment::Kind::reset);
}

bool TcpConnection::would_be_acknowledged(const Segment& segment) {
  if (world().links.passage(*remote_machine_, machine_) != Passage::cut) {
    unacknowledged_ = 0;
    return true;
  }
  // With no peer, all depends on the answer.
  if (peer_ == nullptr || unacknowledged_ >= kFirstCongestionWindow) return false;
  unacknowledged_ += segment.size;
  return true;
}

void TcpConnection::retransmit_later() {
  if (is_resetting_) return vanish();  // A reset is sent only once.
  const bool is_connecting = state_ == State::connecting;
  if (stalled_for_ >= (is_connecting ? kConnectTimeout : kSendTimeout)) return fail(ETIMEDOUT);
  // Each wait is twice the last.
  const Clock::duration wait =
      std::min(stalled_for_ + (is_connecting ? kFirstConnectRetry : kFirstRetransmission),
               kSlowestRetransmission);
  stalled_for_ += wait;
  world().timeline.set(next_arrival_, world().timeline.now() + wait);
}

void TcpConnection::deliver() {
  if (segments_.empty()) return;  // It has vanished while its link was held.
  const auto self = shared_from_this();
  World& here = world();
  const auto peer = peer_ != nullptr ? peer_->shared_from_this() : nullptr;
  const Segment segment = segments_.front();
  const Passage passage = here.links.passage(machine_, *remote_machine_);
  if (passage == Passage::held) {
    return here.links.await_release([self] { self->deliver(); });
  }
  if (passage == Passage::cut || !would_be_acknowledged(segment)) return retransmit_later();
  if (segment.kind == Segment::Kind::connect) return finish_connecting();
  if (here.saboteur.strike(machine_, dice_, Fault::connection_reset)) return sever();

  stalled_for_ = 0s;
  segments_.pop_front();
  if (!segments_.empty()) here.timeline.set(next_arrival_, segments_.front().arrival);
  if (segment.kind == Segment::Kind::reset) {
    if (peer_ != nullptr) peer_->take_reset();
    return vanish();
  }
  if (peer_ == nullptr) {
    // Its host knows of no such connection.
    here.timeline.after(draw_latency(dice_, *remote_machine_, machine_),
                        [self] { self->take_reset(); });
  } else if (segment.kind == Segment::Kind::data) {
    peer_->take_data(outbox_.front(segment.size));
  } else if (!peer_->is_resetting_) {
    finish_has_arrived_ = peer_->peer_finished_ = true;
    peer_->make_progress();
    peer_->end_if_finished();
    end_if_finished();
    return watch_peer();
  }
  if (state_ == State::over) return;
  outbox_.pop(segment.size);
  in_flight_ -= segment.size;
  watch_peer();
  make_progress();
}

void TcpConnection::finish_connecting() {
  TcpPort* listener = TcpPort::find(*remote_machine_, remote_, dice_);
  if (listener == nullptr) return fail(ECONNREFUSED);
  if (listener->is_full()) return retransmit_later();
  stalled_for_ = 0s;
  segments_.pop_front();
  auto server = std::make_shared<TcpConnection>(*remote_machine_, derive_id(dice_.id, 0));
  server->state_ = state_ = State::connected;
  server->local_ = remote_;
  server->remote_ = local_;
  server->remote_machine_ = &machine_;
  server->sizes = listener->sizes;
  server->allows_reuse_ = listener->allows_reuse();
  server->peer_ = this;
  peer_ = server.get();
  server->enrol();
  listener->enqueue(std::move(server));
  make_progress();
}

bool TcpConnection::is_cut_off() const {
  const Links& links = world().links;
  return links.passage(machine_, *remote_machine_) != Passage::open ||
         links.passage(*remote_machine_, machine_) != Passage::open;
}

// Probes that would be answered are not sent, so that an idle connection leaves the world idle.
void TcpConnection::watch_peer() {
  if (state_ != State::connected || next_probe_.is_armed()) return;
  Clock::duration wait = in_flight_ != outbox_.size() ? kSendTimeout / kWindowProbes : keep_alive_;
  if (is_closed_ && finish_has_arrived_) {
    wait = kOrphanTimeout;
  } else if (wait == 0s || (peer_ != nullptr && !is_cut_off())) {
    missed_probes_ = 0;
    return;
  }
  world().timeline.set(next_probe_, world().timeline.now() + wait);
}

void TcpConnection::probe_peer() {
  if (is_closed_ && finish_has_arrived_) return vanish();
  const bool waits_for_window = in_flight_ != outbox_.size();
  if (!waits_for_window && keep_alive_ == 0s) return;
  if (!is_cut_off() && peer_ == nullptr) return take_reset();
  // What is in flight has a timeout of its own, and the watch goes on once it has arrived.
  if (!segments_.empty()) return;
  missed_probes_ = is_cut_off() ? missed_probes_ + 1 : 0;
  if (missed_probes_ > (waits_for_window ? kWindowProbes - 1 : detail::kKeepAliveProbes))
    return fail(ETIMEDOUT);
  watch_peer();
}

void TcpConnection::take_data(std::span<const std::byte> bytes) {
  if (is_resetting_) return;
  if (recv_is_shut_ && send_is_shut_) {
    error_ = ECONNRESET;
    send_reset();
  } else {
    inbox_.push(bytes);
  }
  if (!is_closed_) make_progress();
}

void TcpConnection::take_reset() {
  if (state_ == State::connected) fail(peer_finished_ && !send_is_shut_ ? EPIPE : ECONNRESET);
}

void TcpConnection::end_if_finished() {
  if (!finish_has_arrived_ || !peer_finished_) return;
  if (finished_first_) {
    machine_.host.time_waits[local_.port] = {local_, world().timeline.now() + kTimeWait,
                                             allows_reuse_};
  }
  vanish();
}

void TcpConnection::sever() {
  const auto peer = peer_ != nullptr ? peer_->shared_from_this() : nullptr;
  take_reset();
  if (peer != nullptr) peer->take_reset();
}

void TcpConnection::fail(int error) {
  const auto self = shared_from_this();
  error_ = error;
  vanish();
  make_progress();
}

void TcpConnection::vanish() {
  const auto self = shared_from_this();
  state_ = State::over;
  segments_.clear();
  world().timeline.cancel(next_arrival_);
  world().timeline.cancel(next_probe_);
  if (entry_) machine_.host.connections.erase(*std::exchange(entry_, std::nullopt));
  if (TcpConnection* peer = std::exchange(peer_, nullptr)) {
    peer->peer_ = nullptr;
    peer->pump();  // It may have been waiting for our window.
    peer->watch_peer();
  }
}

}  // namespace weft::sim
