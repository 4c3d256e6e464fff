#include "weft/runtime/fiber/this_fiber.h"

namespace weft {

using namespace detail;

Result<> sleep(Deadline until, Site site) {
  step(Action::sleep, nullptr, site);
  FiberRecord& self = blocking_fiber(site);
  if (self.is_cancelled()) return refuse_cancelled();
  Section section;
  const WaitReason reason = WaitReason::plain("in sleep", site);
  if (park(section, self, reason, Cancellable::yes, until) == Wakeup::timed_out) return {};
  return failure(Error::cancelled);
}

bool is_cancelled() {
  const Task* fiber = this_thread().fiber;
  if (fiber == nullptr) return false;
  step(Action::load, fiber, {});                // A loop may be waiting for the answer to change.
  attached_thread()->scheduler->check_alarm();  // Every worker may be in such a loop.
  return static_cast<const FiberRecord*>(fiber)->is_cancelled();
}

bool detail::may_start_io(const ThreadState& thread) {
  if (thread.scheduler == nullptr) return true;
  const WindDown& wind_down = thread.scheduler->wind_down();
  if (!wind_down.is_draining()) return true;
  if (wind_down.has_expired()) return false;
  if (thread.activation != nullptr)
    return thread.scheduler->extension()->is_cleaning_up(*thread.activation);
  return thread.fiber != nullptr &&
         static_cast<const FiberRecord*>(thread.fiber)->frame->shields != 0;
}

bool accepting_io(Site site) {
  step(Action::load, nullptr, site);  // A loop may be waiting for the answer to change.
  return may_start_io(this_thread());
}

std::optional<unsigned> worker_id() {
  const Worker* worker = this_thread().worker;
  if (worker == nullptr) return std::nullopt;
  return worker->index();
}

unsigned worker_count() {
  Scheduler* scheduler = this_thread().scheduler;
  if (scheduler == nullptr) trap("worker_count() needs a fiber or an isolate");
  return scheduler->settle_size(kWorkersOnceAsked);
}

void Waker::wake(Site site) const {
  step(Action::wake, static_cast<Task*>(ticket_.fiber), site);
  detail::wake(ticket_);
}

Result<> detail::suspend(FiberRecord& self, Commit commit, Deadline deadline, Site site) {
  Section section;
  self.frame->wait = WaitReason::plain("for its Waker", site);
  park_slowly(self, Cancellable::yes, deadline, commit);
  section.resume();
  if (self.wakeup != Wakeup::signalled) return interrupted(self.wakeup);
  return {};
}

}  // namespace weft
