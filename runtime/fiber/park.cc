#include "weft/runtime/fiber/park.h"

#include <array>
#include <cstdio>

#include "weft/runtime/fiber/fiber_scheduler.h"
#include "weft/runtime/fiber/this_fiber.h"

namespace weft::detail {
namespace {

struct Parking {
  FiberRecord& fiber;
  Cancellable cancellable;
  Commit commit;
};

StackTask* finish_parking(void* argument) {
  // A copy, because the fiber may run again, elsewhere, as soon as it counts as parked.
  const Parking parking = *static_cast<Parking*>(argument);
  FiberRecord& fiber = parking.fiber;
  const bool goes_ahead =
      parking.commit.function == nullptr || parking.commit.function(parking.commit.argument);
  const Section section;
  const Hold hold(section.thread(), fiber.bias);
  if (!goes_ahead) {
    fiber.park = fiber.park.released();
    fiber.wakeup = Wakeup::signalled;
    return &fiber;
  }
  return apply_park(fiber, parking.cancellable) ? nullptr : &fiber;
}

void time_out(void* fiber, std::uint64_t ticket) {
  const Section section;
  wake(section.thread(), {static_cast<FiberRecord*>(fiber), ticket}, Wakeup::timed_out);
}

}  // namespace

void park_slowly(FiberRecord& self, Cancellable cancellable, Deadline deadline, Commit commit) {
  ThreadState& thread = *attached_thread();
  Worker& worker = *thread.worker;
  Timer timer;
  if (!deadline.is_never()) {
    ParkState::Ticket ticket = 0;
    {
      // Our ticket may be in a waker's hands already.
      const Hold hold(thread, self.bias);
      ticket = self.park.ticket();
    }
    timer.callback = {time_out, &self, ticket};
    worker.arm(thread, timer, deadline.time());
  }

  if (commit.function != nullptr || !self.bias.belongs_to(thread)) {
    Parking parking{self, cancellable, commit};
    switch_stack(thread, self.continuation, worker.to_loop_with(thread, finish_parking, &parking));
  } else if (apply_park(self, cancellable)) {
    switch_stack(thread, self.continuation, worker.successor(thread));
  }

  if (!deadline.is_never() && self.wakeup != Wakeup::timed_out) {
    worker.cancel(*attached_thread(), timer);
  }
}

Wakeup park(FiberRecord& self, WaitReason reason, Cancellable cancellable, Deadline deadline) {
  Section section;
  return park(section, self, reason, cancellable, deadline);
}

void wake(WakeTicket ticket) {
  if (!ticket) return;
  const Section section;
  wake(section.thread(), ticket);
}

void cancel(FiberRecord& fiber) {
  const Section section;
  {
    const Hold hold(section.thread(), fiber.bias);
    fiber.cancelled.store(true, std::memory_order_relaxed);
    if (!fiber.cancellable || fiber.park.phase() != ParkState::Phase::parked) return;
    apply_wake(fiber, fiber.park.ticket(), Wakeup::cancelled);
  }
  schedule(section.thread(), fiber);
}

bool withdraw(Bias& bias, List<Waiter>& queue, Waiter& waiter) {
  const Hold hold(*attached_thread(), bias);
  if (!waiter.served) queue.remove(waiter);
  return !waiter.served;
}

std::unexpected<std::error_code> refuse_cancelled() {
  // A fiber that ignores the answer and asks again must not hold up the shutdown.
  if (FiberScheduler::of(*attached_thread()).is_closing()) yield({});
  return failure(Error::cancelled);
}

std::unexpected<std::error_code> interrupted(Wakeup wakeup) {
  return failure(wakeup == Wakeup::timed_out ? Error::timed_out : Error::cancelled);
}

void trap_abandoned(const Waiter& waiter) {
  const FiberRecord& fiber = *waiter.ticket.fiber;
  trap("a Mutex or Channel was destroyed while " + fiber.name() + " waited on it",
       fiber.frame->wait.site);
}

std::string name_object(const char* kind, const void* object) {
  if (hooks.observer != nullptr) {
    if (std::string name = hooks.observer->name_of(object); !name.empty()) return name;
    return kind;
  }
  std::array<char, 32> address{};
  std::snprintf(address.data(), address.size(), "@%p", object);
  return kind + std::string(address.data());
}

}  // namespace weft::detail
