#include "weft/runtime/fiber/park.h"

#include <array>
#include <cstdio>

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
  const Hold hold(section.thread(), fiber.bias);
  apply_cancel(section.thread(), fiber);
}

void apply_cancel(ThreadState& inside, FiberRecord& fiber) {
  fiber.cancelled.store(true, std::memory_order_relaxed);
  if (!fiber.is_parked() || !fiber.cancellable || !fiber.is_cancelled()) return;
  apply_wake(fiber, fiber.park.ticket(), Wakeup::cancelled);
  schedule(inside, fiber);
}

void cancel_on_drain(FiberRecord& self) {
  const Section section;
  const Hold hold(section.thread(), self.bias);
  self.frame->ends_on_drain = true;
  if (section.thread().scheduler->wind_down().is_draining()) apply_cancel(section.thread(), self);
}

void call_on_worker(unsigned worker, const std::function<void()>& job, const char* words,
                    Site site) {
  FiberRecord& self = blocking_fiber(site);
  const ThreadState& thread = *attached_thread();
  if (worker == thread.worker->index()) return job();

  struct Errand : Parcel {
    const std::function<void()>& job;
    WakeTicket caller;
    std::exception_ptr thrown;
  };
  const auto open = [](Parcel& parcel) {
    auto& errand = static_cast<Errand&>(parcel);
    try {
      errand.job();
    } catch (...) {
      errand.thrown = std::current_exception();
    }
    wake(errand.caller);
  };
  Errand errand{{nullptr, open}, job, self.next_wake()};
  thread.scheduler->post(errand, worker);
  park(self, WaitReason::plain(words, site), Cancellable::no);
  if (errand.thrown) std::rethrow_exception(errand.thrown);
}

std::unexpected<std::error_code> refuse_cancelled() {
  // A fiber that ignores the answer and asks again must not hold up a drain or the shutdown.
  if (attached_thread()->scheduler->wind_down().has_begun()) yield({});
  return failure(Error::cancelled);
}

std::unexpected<std::error_code> interrupted(Wakeup wakeup) {
  return failure(wakeup == Wakeup::timed_out ? Error::timed_out : Error::cancelled);
}

void trap_no_fiber(const char* deed, Site site) {
  trap("only a fiber can " + std::string(deed) +
           ": not an isolate's handler, a callback or a plain thread",
       site);
}

std::string name_object(const char* kind, const void* object) {
  if (is_observed()) {
    const std::string traced = traced_name(object);
    return traced.empty() ? kind : traced;
  }
  std::array<char, 32> address{};
  std::snprintf(address.data(), address.size(), "@%p", object);
  return kind + std::string(address.data());
}

}  // namespace weft::detail
