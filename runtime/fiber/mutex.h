#pragma once

#include "weft/runtime/fiber/waiters.h"

namespace weft {

// A lock for fibers: waiting parks the fiber, not its worker. It fits std::lock_guard, may be held
// across any blocking call, and goes to waiters in the order in which they came. It is not
// recursive, and the fiber that locked it must unlock it before it ends.
class Mutex {
 public:
  constexpr Mutex() { detail::announce_object(this, "Mutex"); }
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;
  ~Mutex() {
    if (!waiters_.empty()) detail::trap_abandoned("Mutex", *waiters_.front());
  }

  // Waits even if the fiber is cancelled.
  [[gnu::always_inline]] void lock(Site site = Site::current()) {
    acquire(detail::Cancellable::no, {}, site);
  }

  // Fails with Error::cancelled or Error::timed_out, and then does not hold the lock.
  [[nodiscard]] Result<> lock_or_cancel(Deadline deadline = {}, Site site = Site::current());

  [[nodiscard]] bool try_lock(Site site = Site::current());

  [[gnu::always_inline]] void unlock(Site site = Site::current()) {
    using namespace detail;
    with_one_branch([=, this] [[gnu::always_inline]] () {
      step(Action::unlock, this, site);
      const Section section;
      WakeTicket next;
      {
        const Hold hold(section.thread(), bias_);
        if (holder() == nullptr || holder() != section.thread().fiber) [[unlikely]] {
          trap("a Mutex can be unlocked only by the fiber that holds it", site);
        }
        --holder()->frame->locks_held;
        if (!waiters_.empty()) next = serve_first(waiters_);
        set_holder(next.fiber);
      }
      if (next) wake(section.thread(), next);
    });
  }

 private:
  static detail::WaitText describe_wait(const void* mutex);

  // Relaxed: the bias guards it, and it is atomic only so that the registry can peek.
  [[gnu::always_inline]] detail::FiberRecord* holder() const {
    return holder_.load(std::memory_order_relaxed);
  }
  [[gnu::always_inline]] void set_holder(detail::FiberRecord* fiber) {
    holder_.store(fiber, std::memory_order_relaxed);
  }

  [[gnu::always_inline]] detail::Wakeup acquire(detail::Cancellable cancellable, Deadline deadline,
                                                Site site) {
    using namespace detail;
    return with_one_branch([=, this] [[gnu::always_inline]] () {
      step(Action::lock, this, site);
      FiberRecord& self = blocking_fiber(site);
      ++self.frame->locks_held;  // Undone if the wait is interrupted.
      Section section(*attached_thread());
      Waiter waiter;
      {
        const Hold hold(section.thread(), bias_);
        if (holder() == nullptr) [[likely]] {
          set_holder(&self);
          return Wakeup::signalled;
        }
        if (holder() == &self) trap("a fiber cannot lock a Mutex that it holds", site);
        enqueue(waiters_, waiter, self.next_wake());
      }
      return await_turn(section, self, bias_, waiters_, waiter, {describe_wait, this, site},
                        cancellable, deadline);
    });
  }

  detail::Bias bias_;
  std::atomic<detail::FiberRecord*> holder_ = nullptr;
  detail::List<detail::Waiter> waiters_;
};

// Like std::lock_guard, but reports show its own line, and not one in the standard library.
class [[nodiscard]] Lock {
 public:
  [[gnu::always_inline]] explicit Lock(Mutex& mutex, Site site = Site::current())
      : mutex_(mutex), site_(site) {
    mutex.lock(site);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  [[gnu::always_inline]] ~Lock() { mutex_.unlock(site_); }

 private:
  friend class HeldMutex;

  Mutex& mutex_;
  Site site_;
};

}  // namespace weft
