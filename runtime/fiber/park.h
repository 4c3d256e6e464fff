// Parking and waking fibers: the one protocol under every blocking call.
//
// A fiber takes a ticket, leaves it where a waker will find it, and parks. The first wake with that
// ticket ends the park, also if it comes early; any other does nothing. A deadline and a cancel
// are just two more wakers.
#pragma once

#include <functional>

#include "weft/runtime/fiber/record.h"
#include "weft/runtime/platform/probes.h"
#include "weft/runtime/platform/trap.h"

namespace weft::detail {

enum class Cancellable : bool { no, yes };

[[noreturn, gnu::cold]] void trap_no_fiber(const char* deed, Site site);

// Traps, naming `deed`, if there is none.
[[gnu::always_inline]] inline FiberRecord& running_fiber(const char* deed, Site site) {
  const ThreadState* thread = attached_thread();
  if (thread == nullptr || thread->fiber == nullptr) [[unlikely]] {
    trap_no_fiber(deed, site);
  }
  return static_cast<FiberRecord&>(*thread->fiber);
}

// The running fiber, which is about to make a call that may block.
[[gnu::always_inline]] inline FiberRecord& blocking_fiber(Site site) {
  return running_fiber("block", site);
}

// What a blocking call returns when its fiber has been cancelled beforehand. Call it outside any
// section.
[[gnu::cold]] std::unexpected<std::error_code> refuse_cancelled();

[[gnu::cold]] std::unexpected<std::error_code> interrupted(Wakeup wakeup);

// With the record held. Returns whether the caller must now schedule the fiber.
[[gnu::always_inline]] inline bool apply_wake(FiberRecord& fiber, ParkState::Ticket ticket,
                                              Wakeup why) {
  const ParkState before = fiber.park;
  const bool is_parked = before.is_parked_with(ticket);
  if (!is_parked && before.woken(ticket) == before) [[unlikely]] {
    return false;
  }
  fiber.park = before.woken(ticket);
  fiber.wakeup = why;
  probe::wake(&fiber);
  return is_parked;
}

// With the record held. Returns false if the park is over before it began.
[[gnu::always_inline]] inline bool apply_park(FiberRecord& fiber, Cancellable cancellable) {
  fiber.cancellable = cancellable == Cancellable::yes;
  if (fiber.cancellable && fiber.is_cancelled()) [[unlikely]] {
    apply_wake(fiber, fiber.park.ticket(), Wakeup::cancelled);
  }
  const ParkState after = fiber.park = fiber.park.parked();
  probe::park(&fiber);
  return after.phase() == ParkState::Phase::parked;
}

// With the record held, unless nobody else knows of it. A shutdown then cannot come between a wake
// and the queueing.
[[gnu::always_inline]] inline void schedule(ThreadState& inside, FiberRecord& fiber) {
  fiber.scheduler.load(std::memory_order_relaxed)->schedule(inside, fiber);
}

// Any thread may wake, inside its gate and holding nothing.
[[gnu::always_inline]] inline void wake(ThreadState& inside, WakeTicket wake,
                                        Wakeup why = Wakeup::signalled) {
  const Hold hold(inside, wake.fiber->bias);
  if (apply_wake(*wake.fiber, wake.ticket, why)) [[likely]] {
    schedule(inside, *wake.fiber);
  }
}

// The same, outside any section. An empty ticket does nothing.
void wake(WakeTicket ticket);

// Makes every cancellable park of the fiber end, from now on. The record must be referenced.
void cancel(FiberRecord& fiber);
// The same, with the record held.
void apply_cancel(ThreadState& inside, FiberRecord& fiber);

// For the running fiber: a drain cancels it at its beginning, and not at its deadline.
void cancel_on_drain(FiberRecord& self);

// While one lives, the running fiber's waits are no deadlock, like an isolate's wait for mail.
class IdleWait {
 public:
  explicit IdleWait(FiberRecord& self) : frame_(*self.frame) { frame_.is_idle = true; }
  IdleWait(const IdleWait&) = delete;
  IdleWait& operator=(const IdleWait&) = delete;
  ~IdleWait() { frame_.is_idle = false; }

 private:
  FiberFrame& frame_;
};

// Something to do after the fiber has left its stack and before it counts as parked.
struct Commit {
  bool (*function)(void* argument) = nullptr;  // Returns false to call the park off.
  void* argument = nullptr;
};

// The general park, by way of the worker's loop. It starts and ends inside a gate.
void park_slowly(FiberRecord& self, Cancellable cancellable, Deadline deadline, Commit commit = {});

// Parks the running fiber, which has taken its ticket and holds nothing.
[[gnu::always_inline]] inline Wakeup park(Section& section, FiberRecord& self, WaitReason reason,
                                          Cancellable cancellable, Deadline deadline = {}) {
  ThreadState& thread = section.thread();
  self.frame->wait = reason;
  if (!deadline.is_never() || !self.bias.belongs_to(thread)) [[unlikely]] {
    park_slowly(self, cancellable, deadline);
  } else if (apply_park(self, cancellable)) [[likely]] {
    // Nobody can use the record until the next fiber leaves our gate, by when we are off the stack.
    switch_stack(thread, self.continuation, thread.worker->successor(thread));
  }
  section.resume();
  return self.wakeup;
}

// The same, outside any section.
Wakeup park(FiberRecord& self, WaitReason reason, Cancellable cancellable, Deadline deadline = {});

// Has a worker of the calling fiber's runtime call `job` in its loop, and waits even if cancelled.
// `job` must not block, and `words` is a literal.
void call_on_worker(unsigned worker, const std::function<void()>& job, const char* words,
                    Site site);

// What reports call an object of the given kind.
std::string name_object(const char* kind, const void* object);

}  // namespace weft::detail
