// One end of a TCP connection, as Linux behaves.
//
// Segments wait at their sender until they arrive, in order. Acknowledgements and window updates
// are not sent: each end sees the other's state at once, unless the way back is blocked.
#pragma once

#include "weft/runtime/scheduler/timer_queue.h"
#include "weft/sim/network/host.h"
#include "weft/sim/network/socket.h"

namespace weft::sim {

class TcpConnection final : public StreamEnd, public std::enable_shared_from_this<TcpConnection> {
 public:
  TcpConnection(Machine& machine, std::uint64_t id);
  ~TcpConnection() override;

  const Address& local() const { return local_; }
  // One that has been reset is here only for what it has in flight.
  bool holds_port() const { return !is_resetting_; }
  bool allows_reuse() const { return allows_reuse_; }

  // As if a reset had reached both ends.
  void sever();
  // Sets the timer that would find a silent peer out, if there is cause to.
  void watch_peer();
  // Its host forgets it, and tells nobody.
  void vanish();

  void close() override;
  void abandon() override;
  Result<std::shared_ptr<Device>> bind(const detail::Binding& binding) override;
  Result<> set_option(detail::SocketOption option, int value) override;
  Result<Address> address_of(detail::End end) const override;
  Result<> shutdown(detail::Shut how) override;

 private:
  enum class State : std::uint8_t { fresh, connecting, connected, over };

  struct Segment {
    enum class Kind : std::uint8_t { connect, data, finish, reset };

    Clock::time_point arrival;
    Kind kind;
    std::size_t size;
  };

  // The user's calls.
  Progress attempt(Operation& operation) override;
  Progress connect(const Address& address);
  Progress recv(Operation& operation);
  Progress send(const Operation& operation);

  // Sending.
  void enrol();
  void pump();
  void transmit(Segment::Kind kind, std::size_t size = 0);
  void send_reset();
  void deliver();
  bool would_be_acknowledged(const Segment& segment);
  void retransmit_later();
  void finish_connecting();
  void probe_peer();
  bool is_cut_off() const;

  // Receiving.
  void take_data(std::span<const std::byte> bytes);
  void take_reset();
  void end_if_finished();
  void fail(int error);

  State state_ = State::fresh;
  Address local_;
  Address remote_;
  Machine* remote_machine_ = nullptr;
  TcpConnection* peer_ = nullptr;  // Null once either has vanished.
  std::optional<Host::Connections::iterator> entry_;

  ByteQueue outbox_;
  std::size_t in_flight_ = 0;  // The first so many bytes of it have segments.
  std::deque<Segment> segments_;
  detail::Timer next_arrival_;
  std::size_t unacknowledged_ = 0;
  Clock::duration stalled_for_{};

  detail::Timer next_probe_;
  Clock::duration keep_alive_{};
  int missed_probes_ = 0;

  bool is_closed_ = false;
  bool resets_on_close_ = false;
  bool is_resetting_ = false;
  bool has_sent_finish_ = false;
  bool finished_first_ = false;
  bool finish_has_arrived_ = false;  // Ours.
  bool peer_finished_ = false;
  bool allows_reuse_ = false;
};

}  // namespace weft::sim
