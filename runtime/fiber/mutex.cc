#include "weft/runtime/fiber/mutex.h"

namespace weft {

using namespace detail;

Result<> Mutex::lock_or_cancel(Deadline deadline, Site site) {
  FiberRecord& self = blocking_fiber(site);
  if (self.is_cancelled()) return refuse_cancelled();
  const Wakeup wakeup = acquire(Cancellable::yes, deadline, site);
  if (wakeup == Wakeup::signalled) return {};
  --self.frame->locks_held;
  return interrupted(wakeup);
}

bool Mutex::try_lock(Site site) {
  step(Action::try_lock, this, site);
  FiberRecord& self = blocking_fiber(site);
  const Section section;
  const Hold hold(section.thread(), bias_);
  if (holder() != nullptr) return false;
  set_holder(&self);
  ++self.frame->locks_held;
  return true;
}

WaitText Mutex::describe_wait(const void* mutex) {
  const FiberRecord* holder = static_cast<const Mutex*>(mutex)->holder();
  return {"to lock " + name_object("Mutex", mutex) + (holder != nullptr ? ", held by " : ""),
          holder};
}

}  // namespace weft
