#pragma once

#include <concepts>
#include <cstdint>
#include <mutex>

#include "weft/runtime/fiber/mutex.h"

namespace weft {

// A Mutex that the caller holds: by itself, through a Lock, or through a std::unique_lock.
class HeldMutex {
 public:
  HeldMutex(Mutex& mutex) : mutex_(mutex) {}
  HeldMutex(const Lock& lock) : mutex_(lock.mutex_) {}
  HeldMutex(const std::unique_lock<Mutex>& lock, Site site = Site::current())
      : mutex_(lock.owns_lock() ? *lock.mutex() : trap_unlocked(site)) {}

 private:
  friend class ConditionVariable;

  [[noreturn]] static Mutex& trap_unlocked(Site site) {
    detail::trap("waiting on a ConditionVariable needs a lock that is held", site);
  }

  Mutex& mutex_;
};

// Waiters are notified in the order in which they came, and never spuriously. It must outlive every
// call on it. Anyone may notify, with or without the mutex.
class ConditionVariable : detail::Waitable<ConditionVariable> {
 public:
  constexpr ConditionVariable() = default;

  // Unlocks, waits to be notified, and locks again whatever happens. Fails with Error::cancelled or
  // Error::timed_out, and then has used up no notification.
  [[nodiscard, gnu::always_inline]] Result<> wait(HeldMutex lock, Deadline deadline = {},
                                                  Site site = Site::current()) {
    using namespace detail;
    step(Action::wait, this, site);
    FiberRecord& self = blocking_fiber(site);
    if (self.is_cancelled()) [[unlikely]] {
      return refuse_cancelled();
    }
    Waiter waiter;
    held([&] { enqueue(waiters_, waiter, self.next_wake()); });
    lock.mutex_.unlock(site);
    Result<> notified;
    {
      Section section(*attached_thread());
      notified = Waitable::wait(section, self, waiter, deadline, site);
    }
    lock.mutex_.lock(site);
    return notified;
  }

  // Waits until `is_ready` holds. If it does in the end, that is success, even past the deadline.
  template <std::predicate IsReady>
  [[nodiscard]] Result<> wait(HeldMutex lock, IsReady is_ready, Deadline deadline = {},
                              Site site = Site::current()) {
    for (Result<> notified; !is_ready(); notified = wait(lock, deadline, site)) {
      if (!notified) return notified;
    }
    return {};
  }

  void notify_one(Site site = Site::current()) { notify(1, site); }
  void notify_all(Site site = Site::current()) { notify(SIZE_MAX, site); }

 private:
  friend Waitable;
  static constexpr const char* kKind = "ConditionVariable";
  static constexpr const char* kWait = "on ";

  void notify(std::size_t most, Site site) {
    detail::step(detail::Action::notify, this, site);
    serve(most, [](std::size_t /*left*/) {});
  }
};

}  // namespace weft
