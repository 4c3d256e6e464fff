#include "weft/runtime/fiber/task_group.h"

#include <mutex>

namespace weft {

using namespace detail;

TaskGroup::~TaskGroup() {
  if (std::uncaught_exceptions() > exceptions_at_start_) cancel_children();
  wait({});
  if (failure_) failure_->report();
}

void TaskGroup::join(Site site) {
  step(Action::join, this, site);
  wait(site);
  std::unique_lock lock(lock_);
  const std::optional<Thrown> failure = std::exchange(failure_, std::nullopt);
  lock.unlock();
  if (failure) std::rethrow_exception(failure->exception);
}

void TaskGroup::cancel(Site site) {
  step(Action::cancel, this, site);
  cancel_children();
}

void TaskGroup::add(Member* member, Result<FiberRecord*> fiber) {
  if (!fiber) {
    // A drain or the shutdown cancels everything, which is no failure.
    if (fiber.error() != Error::cancelled) {
      fail({std::make_exception_ptr(std::system_error(fiber.error(), "spawn")), "a TaskGroup"});
    }
    return;
  }
  {
    const std::lock_guard lock(lock_);
    member->fiber = *fiber;
    children_.push_back(*member);
    if (cancelled_) detail::cancel(**fiber);
  }
  launch(**fiber);
}

void TaskGroup::remove(Member& member) {
  drop_surroundings(*member.fiber);  // They too may refer to what the group's owner has.
  WakeTicket joiner;
  {
    const std::lock_guard lock(lock_);
    children_.remove(member);
    if (children_.empty()) joiner = std::exchange(joiner_, {});
  }
  wake(joiner);  // The group may be gone by now.
}

void TaskGroup::fail(const Thrown& thrown) {
  const bool is_only_cancelled = is_cancellation(thrown.exception);
  std::unique_lock lock(lock_);
  if (cancelled_ && is_only_cancelled) return;
  const bool is_first = !failure_;
  if (is_first) failure_ = thrown;
  lock.unlock();
  if (!is_first) return thrown.report();
  cancel_children();
}

void TaskGroup::cancel_children() {
  const std::lock_guard lock(lock_);
  if (std::exchange(cancelled_, true)) return;
  for (Member* child = children_.front(); child != nullptr; child = child->next) {
    detail::cancel(*child->fiber);
  }
}

void TaskGroup::wait(Site site) {
  const WaitReason reason{
      [](const void* group) { return WaitText{"to join " + name_object("TaskGroup", group)}; },
      this, site};
  std::unique_lock lock(lock_);
  if (children_.empty()) return;
  if (std::exchange(has_joiner_, true)) trap("only one fiber at a time can join a TaskGroup", site);
  FiberRecord& self = blocking_fiber(site);
  for (auto cancellable = Cancellable::yes; !children_.empty(); lock.lock()) {
    joiner_ = self.next_wake();
    lock.unlock();
    if (park(self, reason, cancellable) == Wakeup::cancelled) {
      cancellable = Cancellable::no;
      cancel_children();
    }
  }
  has_joiner_ = false;
}

}  // namespace weft
