#include "weft/sim/port.h"

#include "weft/sim/world.h"

namespace weft::sim {

SimulatedPort::SimulatedPort(detail::Crew& crew, Dispatcher& dispatcher, Timeline& timeline,
                             Machine& machine)
    : pool(dispatcher.enlist(crew)),
      dispatcher_(dispatcher),
      timeline_(timeline),
      machine_(machine),
      clock_(machine.clock) {
  alarm_.callback = call_of<&SimulatedPort::rouse>(*this);
}

void SimulatedPort::enter(std::optional<unsigned> /*core*/, const detail::Pulse& pulse) {
  const detail::Unwatched unwatched;
  pulse_ = &pulse;
  thread = &dispatcher_.current();
  thread->port = this;
  // For the workers that are yet to be added.
  detail::happens_before(thread->team);
}

void SimulatedPort::leave() {
  const detail::Unwatched unwatched;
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

void SimulatedPort::submit(Operation& operation) {
  const detail::Unwatched unwatched;
  dispatcher_.pass_through_kernel();
  operation.stage = kSubmitted;
  operation.attachment = this;
  if (!operation.is_on_path())
    return world().descriptors.at(operation.descriptor)->submit(operation);
  world().use_machine();
  operation.kind == Operation::Kind::look_up ? look_up(operation)
                                             : machine_.disk.submit(operation, nullptr);
}

void SimulatedPort::cancel(Operation& operation) {
  const detail::Unwatched unwatched;
  if (operation.stage == kCompleted) return;  // The cancel has lost.
  if (!operation.is_on_path())
    return world().descriptors.at(operation.descriptor)->cancel(operation);
  operation.is_cancelled = operation.kind == Operation::Kind::look_up;
  if (!operation.is_cancelled) machine_.disk.cancel(operation);
}

void SimulatedPort::complete(detail::Operation& operation, int result) {
  operation.result = result;
  completed_.push_back(operation);
  rouse();
}

detail::List<Operation> SimulatedPort::reap() {
  if (completed_.empty()) return {};
  const detail::Unwatched unwatched;
  dispatcher_.pass_through_kernel();
  // Another thread may have taken the buffers from the cache, on this one's behalf.
  for (Operation* each = completed_.front(); detail::kHasTsan && each != nullptr;
       each = each->next) {
    if (!each->buffer.empty()) detail::happens_after(each->buffer.bytes().data());
  }
  return std::exchange(completed_, {});
}

void SimulatedPort::sleep(Deadline deadline) {
  const detail::Unwatched unwatched;
  if (has_news(deadline)) return dispatcher_.schedule_point(), dispatcher_.synchronise();
  set_alarm(deadline);
  is_asleep_ = true;
  dispatcher_.block();
  set_alarm({});
}

void SimulatedPort::wake() {
  const detail::Unwatched unwatched;
  dispatcher_.synchronise();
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
