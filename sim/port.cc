#include "weft/sim/port.h"

#include "weft/sim/network.h"

namespace weft::sim {

SimulatedPort::SimulatedPort(detail::Crew& crew, Dispatcher& dispatcher, Timeline& timeline,
                             Network& network)
    : pool(dispatcher.enlist(crew)),
      dispatcher_(dispatcher),
      timeline_(timeline),
      network_(network) {
  alarm_.callback = {[](void* self, std::uint64_t) { static_cast<SimulatedPort*>(self)->rouse(); },
                     this, 0};
}

void SimulatedPort::enter(std::optional<unsigned> /*core*/, const detail::Pulse& pulse) {
  pulse_ = &pulse;
  thread = &dispatcher_.current();
  thread->port = this;
}

void SimulatedPort::leave() {
  set_alarm({});
  if (thread->running != thread->self) dispatcher_.release_task(*thread);
  std::exchange(thread, nullptr)->port = nullptr;
}

void SimulatedPort::charge(Clock::duration time) {
  const std::uint64_t pulse = pulse_->read();
  const Clock::duration before = slice_;
  slice_ = std::exchange(pulse_seen_, pulse) == pulse ? before + time : Clock::duration::zero();
  if (before >= pulse_->longest_slice || slice_ < pulse_->longest_slice) return;
  auto sample = detail::SliceSample::of(*pulse_);
  sample.take();
  sample.report();
}

void SimulatedPort::submit(detail::Operation& operation) { network_.submit(operation, *this); }

void SimulatedPort::cancel(detail::Operation& operation) { network_.cancel(operation); }

void SimulatedPort::complete(detail::Operation& operation, int result) {
  operation.result = result;
  completed_.push_back(operation);
  rouse();
}

void SimulatedPort::sleep(Deadline deadline) {
  if (has_news(deadline)) return dispatcher_.schedule_point();
  set_alarm(deadline);
  is_asleep_ = true;
  dispatcher_.block();
  set_alarm({});
}

void SimulatedPort::wake() {
  if (!rouse()) woken_ = true;
}

bool SimulatedPort::rouse() {
  if (is_free) {
    stop_waiting();
  } else if (!std::exchange(is_asleep_, false)) {
    return false;
  }
  dispatcher_.unblock(*thread);
  return true;
}

}  // namespace weft::sim
