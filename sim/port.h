#pragma once

#include "weft/runtime/platform/backend.h"
#include "weft/runtime/platform/pulse.h"
#include "weft/sim/dispatcher.h"
#include "weft/sim/node_clock.h"

namespace weft::sim {

class Machine;

// A simulated worker's connection to the world.
class SimulatedPort final : public detail::Port {
 public:
  // An operation's `stage`. Its `attachment` is the port.
  enum Stage : std::uint8_t { kSubmitted, kCompleted };

  SimulatedPort(detail::Crew& crew, Dispatcher& dispatcher, Timeline& timeline, Machine& machine);
  SimulatedPort(const SimulatedPort&) = delete;
  SimulatedPort& operator=(const SimulatedPort&) = delete;
  ~SimulatedPort() override {
    const detail::Unwatched unwatched;
    Dispatcher::discharge(pool);
  }

  Result<> open() override { return {}; }
  void enter(std::optional<unsigned> core, const detail::Pulse& pulse) override;
  void leave() override;
  void submit(detail::Operation& operation) override;
  void cancel(detail::Operation& operation) override;
  detail::List<detail::Operation> reap() override;
  void sleep(Deadline deadline) override;
  void wake() override;

  // On its worker, which has been busy for `time`: reports a slice that has become too long.
  void charge(Clock::duration time);

  // For devices.
  void complete(detail::Operation& operation, int result);

  // Whether its worker has a reason not to wait. It uses up a wake.
  bool has_news(Deadline deadline) {
    return std::exchange(woken_, false) || !completed_.empty() ||
           (!deadline.is_never() && deadline.time() <= clock_.read(timeline_.now()));
  }

  // For the director, while the worker waits for an order.
  void start_waiting(Deadline deadline, bool with_duties) {
    set_alarm(deadline);
    is_free = true;
    has_duties = with_duties;
    pool.free.push_back(this);
  }
  void stop_waiting() {
    is_free = false;
    if (pool.free.back() == this) return pool.free.pop_back();
    std::erase(pool.free, this);
  }

  void set_alarm(Deadline deadline) {
    if (!deadline.is_never()) {
      timeline_.set(alarm_, clock_.when(deadline.time()));
      alarm_.callback.argument = 0;  // No event is its cause.
    } else if (alarm_.is_armed()) {
      timeline_.cancel(alarm_);
    }
  }

  Pool& pool;
  Thread* thread = nullptr;
  bool is_free = false;
  bool has_duties = false;

 private:
  // Returns false if the worker was not waiting.
  bool rouse();

  Dispatcher& dispatcher_;
  Timeline& timeline_;
  Machine& machine_;
  const NodeClock& clock_;
  detail::List<detail::Operation> completed_;
  detail::Timer alarm_;
  const detail::Pulse* pulse_ = nullptr;
  std::uint64_t pulse_seen_ = 0;
  Clock::duration slice_{};
  bool is_asleep_ = false;
  bool woken_ = false;
};

}  // namespace weft::sim
