#include "weft/runtime/fiber/this_fiber.h"

namespace weft {

using namespace detail;

Result<> sleep(Deadline until, Site site) {
  step(Action::sleep, nullptr, site);
  FiberRecord& self = blocking_fiber(site);
  if (self.is_cancelled()) return refuse_cancelled();
  Section section;
  const WaitReason reason{[](const void*) { return std::string("in sleep"); }, nullptr, site};
  if (park(section, self, reason, Cancellable::yes, until) == Wakeup::timed_out) return {};
  return failure(Error::cancelled);
}

bool is_cancelled() {
  const Task* fiber = this_thread().fiber;
  if (fiber == nullptr) return false;
  step(Action::load, fiber, {});  // A loop may be waiting for the answer to change.
  return static_cast<const FiberRecord*>(fiber)->is_cancelled();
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
  self.frame->wait = {[](const void*) { return std::string("for its Waker"); }, nullptr, site};
  park_slowly(self, Cancellable::yes, deadline, commit);
  section.resume();
  if (self.wakeup != Wakeup::signalled) return interrupted(self.wakeup);
  return {};
}

}  // namespace weft
