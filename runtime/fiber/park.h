// Parking and waking fibers: the one protocol under every blocking call.
//
// A fiber takes a ticket, leaves it where a waker will find it, and parks. The first wake with that
// ticket ends the park, also if it comes early; any other does nothing. A deadline and a cancel
// are just two more wakers.
#pragma once

#include "weft/runtime/fiber/record.h"
#include "weft/runtime/platform/trap.h"

namespace weft::detail {

enum class Cancellable : bool { no, yes };

// The running fiber, which is about to make a call that may block.
[[gnu::always_inline]] inline FiberRecord& blocking_fiber(Site site) {
  const ThreadState* thread = attached_thread();
  if (thread == nullptr || thread->fiber == nullptr) [[unlikely]] {
    trap("only a fiber can block: not an isolate's handler, a callback or a plain thread", site);
  }
  return static_cast<FiberRecord&>(*thread->fiber);
}

// What a blocking call returns when its fiber has been cancelled beforehand. Call it outside any
// section.
[[gnu::cold]] std::unexpected<std::error_code> refuse_cancelled();

[[gnu::cold]] std::unexpected<std::error_code> interrupted(Wakeup wakeup);

// With the record held. Returns whether the caller must now schedule the fiber.
[[gnu::always_inline]] inline bool apply_wake(FiberRecord& fiber, ParkState::Ticket ticket,
                                              Wakeup why) {
  const ParkState before = fiber.park;
  const ParkState after = before.woken(ticket);
  if (after == before) [[unlikely]] {
    return false;
  }
  fiber.park = after;
  fiber.wakeup = why;
  return before.is_parked_with(ticket);
}

// With the record held. Returns false if the park is over before it began.
[[gnu::always_inline]] inline bool apply_park(FiberRecord& fiber, Cancellable cancellable) {
  fiber.cancellable = cancellable == Cancellable::yes;
  if (fiber.cancellable && fiber.is_cancelled()) [[unlikely]] {
    apply_wake(fiber, fiber.park.ticket(), Wakeup::cancelled);
  }
  fiber.park = fiber.park.parked();
  return fiber.park.phase() == ParkState::Phase::parked;
}

[[gnu::always_inline]] inline void schedule(ThreadState& inside, FiberRecord& fiber) {
  fiber.scheduler.load(std::memory_order_relaxed)->schedule(inside, fiber);
}

// Any thread may wake, inside its gate and holding nothing.
[[gnu::always_inline]] inline void wake(ThreadState& inside, WakeTicket wake,
                                        Wakeup why = Wakeup::signalled) {
  {
    const Hold hold(inside, wake.fiber->bias);
    if (!apply_wake(*wake.fiber, wake.ticket, why)) return;
  }
  schedule(inside, *wake.fiber);
}

// The same, outside any section. An empty ticket does nothing.
void wake(WakeTicket ticket);

// Makes every cancellable park of the fiber end, from now on. The record must be referenced.
void cancel(FiberRecord& fiber);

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

// With the queue's object held.
[[gnu::always_inline]] inline void enqueue(List<Waiter>& queue, Waiter& waiter, FiberRecord& self,
                                           void* data = nullptr) {
  waiter.ticket = self.next_wake();
  waiter.data = data;
  waiter.served = false;
  queue.push_back(waiter);
}

// With the queue's object held, which has given its first waiter what it waits for. Wake the result
// once the object is let go.
[[gnu::always_inline]] inline WakeTicket serve_first(List<Waiter>& queue) {
  Waiter& waiter = *queue.pop_front();
  waiter.served = true;
  return waiter.ticket;
}

// After an interrupted park: leaves the queue, unless the waiter was served meanwhile.
[[gnu::cold]] bool withdraw(Bias& bias, List<Waiter>& queue, Waiter& waiter);

// Parks an enqueued fiber. What was handed to it is never lost: then the result is `signalled`,
// even if a deadline or a cancel woke it.
[[gnu::always_inline]] inline Wakeup await_turn(Section& section, FiberRecord& self, Bias& bias,
                                                List<Waiter>& queue, Waiter& waiter,
                                                WaitReason reason, Cancellable cancellable,
                                                Deadline deadline) {
  const Wakeup wakeup = park(section, self, reason, cancellable, deadline);
  if (wakeup == Wakeup::signalled || !withdraw(bias, queue, waiter)) [[likely]] {
    return Wakeup::signalled;
  }
  return wakeup;
}

// For an object that is destroyed with a waiter in its queue.
[[noreturn, gnu::cold]] void trap_abandoned(const Waiter& waiter);

// What reports call an object of the given kind.
std::string name_object(const char* kind, const void* object);

}  // namespace weft::detail
