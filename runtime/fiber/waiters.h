// Queues of fibers that wait for a hand-off. Each queue is guarded by its object's bias.
#pragma once

#include <array>
#include <vector>

#include "weft/runtime/fiber/park.h"

namespace weft::detail {

// With the queue's object held.
[[gnu::always_inline]] inline void enqueue(List<Waiter>& queue, Waiter& waiter, WakeTicket ticket,
                                           void* data = nullptr) {
  waiter.ticket = ticket;
  waiter.data = data;
  waiter.served = false;
  waiter.is_case = false;
  queue.push_back(waiter);
  if (is_observed()) [[unlikely]] {
    hooks.observer->enqueued(&queue, waiter);
  }
}

// With the queue's object held, which has given its first waiter what it waits for. Wake the result
// once the object is let go.
[[gnu::always_inline]] inline WakeTicket serve_first(List<Waiter>& queue) {
  Waiter& waiter = *queue.pop_front();
  waiter.served = true;
  return waiter.ticket;
}

// Serves many waiters in one hold, and wakes them as it ends, after that hold: once one runs, the
// object may be gone.
class WakeList {
 public:
  explicit WakeList(ThreadState& inside) : thread_(inside) {}
  WakeList(const WakeList&) = delete;
  WakeList& operator=(const WakeList&) = delete;
  ~WakeList();

  void serve_first(List<Waiter>& queue);

 private:
  ThreadState& thread_;
  std::size_t count_ = 0;
  std::array<WakeTicket, 4> first_;
  std::vector<WakeTicket> rest_;
};

// After an interrupted park: leaves the queue, unless the waiter was served meanwhile.
bool withdraw(Bias& bias, List<Waiter>& queue, Waiter& waiter);

// Parks an enqueued fiber. What was handed to it is never lost: then the result is `signalled`,
// even if a deadline or a cancel woke it.
[[gnu::always_inline]] inline Wakeup await_turn(Section& section, FiberRecord& self, Bias& bias,
                                                List<Waiter>& queue, Waiter& waiter,
                                                WaitReason reason, Cancellable cancellable,
                                                Deadline deadline) {
  const Wakeup wakeup = park(section, self, reason, cancellable, deadline);
  if (wakeup == Wakeup::signalled) [[likely]] {
    return wakeup;
  }
  return withdraw(bias, queue, waiter) ? wakeup : Wakeup::signalled;
}

// For an object that is destroyed with a waiter in its queue.
[[noreturn, gnu::cold]] void trap_abandoned(const char* kind, const Waiter& waiter);

// An object that has one queue. `Self` has a kKind, and a kWait such as "to acquire ".
template <class Self>
class Waitable {
 public:
  Waitable(const Waitable&) = delete;  // NOLINT(bugprone-crtp-constructor-accessibility)
  Waitable& operator=(const Waitable&) = delete;

 private:
  friend Self;

  constexpr Waitable() { announce_object(this, Self::kKind); }
  ~Waitable() {
    if (!waiters_.empty()) trap_abandoned(Self::kKind, *waiters_.front());
  }

  // A cancellable wait for a turn, unless `take`, called with the object held, returns true.
  template <class Take>
  [[gnu::always_inline]] Result<> take_or_wait(Take take, Deadline deadline, Site site) {
    return with_one_branch([=, this] [[gnu::always_inline]] () -> Result<> {
      FiberRecord& self = blocking_fiber(site);
      if (self.is_cancelled()) [[unlikely]] {
        return refuse_cancelled();
      }
      Section section(*attached_thread());
      Waiter waiter;
      {
        const Hold hold(section.thread(), bias_);
        if (take()) return {};
        enqueue(waiters_, waiter, self.next_wake());
      }
      return wait(section, self, waiter, deadline, site);
    });
  }

  [[gnu::always_inline]] Result<> wait(Section& section, FiberRecord& self, Waiter& waiter,
                                       Deadline deadline, Site site) {
    const auto describe = [](const void* object) {
      return WaitText{Self::kWait + name_object(Self::kKind, object)};
    };
    const Wakeup wakeup = await_turn(section, self, bias_, waiters_, waiter, {describe, this, site},
                                     Cancellable::yes, deadline);
    if (wakeup != Wakeup::signalled) [[unlikely]] {
      return interrupted(wakeup);
    }
    return {};
  }

  // Serves up to `most` waiters, and in the same hold calls `then` with how many more it could
  // have.
  template <class Then>
  [[gnu::always_inline]] void serve(std::size_t most, Then then) {
    const Section section;
    WakeList woken(section.thread());
    const Hold hold(section.thread(), bias_);
    for (; most != 0 && !waiters_.empty(); --most) woken.serve_first(waiters_);
    then(most);
  }

  template <class Use>
  [[gnu::always_inline]] auto held(Use use) const {
    const Section section;
    const Hold hold(section.thread(), bias_);
    return use();
  }

  mutable Bias bias_;
  List<Waiter> waiters_;
};

}  // namespace weft::detail
