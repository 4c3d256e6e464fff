#include "weft/runtime/fiber/lifecycle.h"

#include "weft/runtime/fiber/end_watcher.h"
#include "weft/runtime/memory/context_access.h"

namespace weft::detail {
namespace {

using State = FiberRecord::State;

[[gnu::cold]] std::error_code check(Scheduler& scheduler, const FiberOptions& options) {
  const bool is_valid = options.name.size() <= kLongestName &&
                        options.stack_size <= kMostStackSize &&
                        options.guard_size <= kMostStackSize &&
                        (!options.worker || scheduler.provide_worker(*options.worker));
  return is_valid ? std::error_code() : Error::bad_setting;
}

// With the record held. Returns whether that was the last reference.
[[gnu::always_inline]] inline bool unreference(FiberRecord& fiber) {
  if (--fiber.references != 0) return false;
  fiber.bias.forget_contention();
  return true;
}

// With the record held. Returns false if it has been scheduled before.
bool apply_schedule(ThreadState& inside, FiberRecord& fiber) {
  if (fiber.state != State::unscheduled) return false;
  fiber.state = State::live;
  schedule(inside, fiber);
  return true;
}

// Outside any section, since the result's destructor is the user's.
[[gnu::always_inline]] inline void destroy_result(FiberRecord& fiber) {
  if (fiber.destroy_result == nullptr) [[likely]] {
    return;
  }
  if (fiber.state == State::threw) {
    const KeptThrown& thrown = ResultSlot<KeptThrown>::in(fiber);
    if (!thrown.collected.load(std::memory_order_relaxed)) thrown.report();
  }
  std::exchange(fiber.destroy_result, nullptr)(fiber);
}

}  // namespace

FiberRecord* allocate_fiber(FiberScheduler& scheduler, const FiberOptions* options,
                            std::size_t closure_size, std::size_t closure_alignment,
                            StackEntry entry, Site site, std::error_code& error) {
  if (scheduler.wind_down().is_cancelling()) [[unlikely]] {
    return error = Error::cancelled, nullptr;
  }
  StackPool* pool = &scheduler.stacks();
  if (options != nullptr) {
    error = check(scheduler, *options);
    if (error) return nullptr;
    if (options->stack_size != 0 || options->guard_size != 0) {
      pool = &StackPool::of(options->stack_size != 0 ? options->stack_size : pool->stack_size(),
                            options->guard_size != 0 ? options->guard_size : pool->guard_size());
    }
  }
  ThreadCaches& caches = *this_thread().caches;
  FiberRecord* fiber = is_injected(Injection::no_memory) ? nullptr : take_record(caches);
  if (fiber == nullptr) [[unlikely]] {
    return error = Error::no_memory, nullptr;
  }
  Stack* stack = pool->take(caches, error);
  if (stack == nullptr) [[unlikely]] {
    return give_back(caches, *fiber), nullptr;
  }

  std::byte* top = stack->top() - sizeof(FiberFrame);
  auto* frame = new (top) FiberFrame;
  frame->stack = stack;
  frame->site = site;
  frame->discard = frame->is_idle = frame->ends_on_drain = frame->is_wefts_own = false;
  frame->locks_held = frame->shields = 0;
  frame->given_context = nullptr;
  frame->locals = nullptr;
  fiber->frame = frame;
  fiber->home = kAnyWorker;
  if (options != nullptr) {
    frame->given_context = options->context;
    top -= options->name.size();
    char* name = reinterpret_cast<char*>(top);
    frame->given_name = {name, options->name.copy(name, options->name.size())};
    fiber->home = static_cast<std::uint16_t>(options->worker.value_or(kAnyWorker));
  }
  top -= closure_size;
  top -= reinterpret_cast<std::uintptr_t>(top) & (closure_alignment - 1);
  frame->closure = top;
  prepare_stack(fiber->continuation, stack->bottom, top, entry);
  return fiber;
}

void deallocate_fiber(FiberRecord& fiber) {
  ThreadCaches& caches = *this_thread().caches;
  StackPool::give_back(caches, *fiber.frame->stack);
  give_back(caches, fiber);
}

// The record is not held: a stale waker reads only `park`, which stays as it is.
void enrol(FiberScheduler& scheduler, FiberRecord& fiber, Enrolment enrolment) {
  const ThreadState& thread = *attached_thread();
  FiberFrame& frame = *fiber.frame;
  if (thread.scheduler == &scheduler) [[likely]] {
    frame.creator = static_cast<std::uint16_t>(thread.worker->index());
    frame.serial = ++thread.worker->fibers_started;
  } else {
    frame.creator = kAnyWorker;
    frame.serial = scheduler.count_outside_fiber();
  }
  fiber.references = enrolment == Enrolment::without_handle ? 1 : 2;
  fiber.state = enrolment == Enrolment::unscheduled ? State::unscheduled : State::live;
  fiber.result_taken.store(false, std::memory_order_relaxed);
  fiber.cancelled.store(false, std::memory_order_relaxed);
  if (frame.given_context != nullptr) [[unlikely]] {
    ContextAccess::share_and_pin(*frame.given_context);
  }
  // Release: a search of all records sees the rest.
  fiber.scheduler.store(&scheduler, std::memory_order_release);
  if (hooks.observer != nullptr) [[unlikely]] {
    hooks.observer->task_created(fiber, {frame.given_name}, frame.site);
  }
  probe::spawn(&fiber);
  light_fence();  // Either we see that a drain has expired, or it finds this fiber.
  if (scheduler.wind_down().has_expired()) [[unlikely]] {
    cancel(fiber);
  }
}

void launch(FiberRecord& fiber) {
  const Section section(*attached_thread());
  schedule(section.thread(), fiber);
}

void launch_first(FiberRecord& fiber) {
  ThreadState& thread = *attached_thread();
  if (thread.fiber == nullptr || (fiber.is_pinned() && fiber.home != thread.worker->index())) {
    return launch(fiber);
  }
  Section section(thread);
  auto& self = static_cast<FiberRecord&>(*thread.fiber);
  thread.worker->push_front(self);
  thread.fiber = &fiber;
  if (hooks.director != nullptr) [[unlikely]] {
    hooks.director->handed_over(fiber);
  }
  switch_stack(thread, self.continuation, fiber.continuation);
  section.resume();
}

bool try_schedule(FiberRecord& fiber) {
  const Section section;
  const Hold hold(section.thread(), fiber.bias);
  return apply_schedule(section.thread(), fiber);
}

void apply_discard(ThreadState& inside, FiberRecord& fiber) {
  fiber.frame->discard = true;
  apply_schedule(inside, fiber);
}

Thrown Thrown::from_current() {
  trace_current_exception();
  const ThreadState& thread = *attached_thread();
  const auto& self = static_cast<FiberRecord&>(*thread.fiber);
  return {std::current_exception(), self.name(), self.frame->site,
          thread.scheduler->wind_down().is_closing()};
}

void Thrown::report() const { report_uncollected(fiber_name, exception, site, in_shutdown); }

void keep_exception(FiberRecord& self) {
  ResultSlot<KeptThrown>::fill(self, [] { return KeptThrown{Thrown::from_current(), false}; });
}

void drop_surroundings(FiberRecord& self) {
  FiberFrame& frame = *self.frame;
  // A destructor may use the older values, or make new ones.
  while (frame.locals != nullptr) delete std::exchange(frame.locals, frame.locals->older);
  if (std::exchange(attached_thread()->context, nullptr) != frame.given_context) {
    trap(self.name() + " ended with a Context open", frame.site);
  }
  if (Context* given = std::exchange(frame.given_context, nullptr)) ContextAccess::unpin(*given);
}

void end_fiber(FiberRecord& self, State state) {
  if (self.frame->locals != nullptr || attached_thread()->context != nullptr) [[unlikely]] {
    drop_surroundings(self);
  }
  if (hooks.observer != nullptr) [[unlikely]] {
    hooks.observer->note(Action::end, nullptr, {}, nullptr);
  }
  if (self.frame->locks_held != 0) [[unlikely]] {
    trap(self.name() + " ended while it held a Mutex", self.frame->site);
  }
  Stack& stack = *self.frame->stack;
  ThreadState* thread = attached_thread();
  thread->gate->enter();

  // Whether joiners are left, or this was the last reference, must be settled in one hold: after
  // it the record may be reused.
  bool is_last = false;
  for (bool has_joiners = true; has_joiners;) {
    WakeTicket joiner;
    const EndWatcher* watcher = nullptr;
    {
      const Hold hold(*thread, self.bias);
      // Written once: from then on, joiners read it without a hold.
      if (!self.has_ended()) self.state = state;
      if (const Waiter* first = self.joiners.front()) {
        joiner = serve_first(self.joiners);
        if (!joiner) watcher = static_cast<const EndWatcher*>(first);
      }
      has_joiners = !self.joiners.empty();
      if (!has_joiners) {
        is_last = self.references == 1;
        if (!is_last || self.destroy_result == nullptr) {
          self.scheduler.store(nullptr, std::memory_order_relaxed);
        }
        unreference(self);
      }
    }
    if (joiner) wake(*thread, joiner);
    if (watcher != nullptr) [[unlikely]] {
      thread->scheduler->post(*watcher->parcel, watcher->worker);
    }
  }
  if (is_last && self.destroy_result != nullptr) [[unlikely]] {
    thread->gate->leave();
    destroy_result(self);  // This may block, so the fiber has stayed whole.
    drop_surroundings(self);
    thread = attached_thread();
    thread->gate->enter();
    const Hold hold(*thread, self.bias);
    self.scheduler.store(nullptr, std::memory_order_relaxed);
  }

  ++thread->worker->fibers_ended;
  Continuation& next = thread->worker->successor(*thread);
  // No schedule point may follow: simulated threads share their caches.
  if (is_last) give_back(*thread->caches, self);
  StackPool::give_back(*thread->caches, stack);
  exit_stack(next);
}

void add_reference(FiberRecord& fiber) {
  const Section section;
  const Hold hold(section.thread(), fiber.bias);
  ++fiber.references;
}

void drop_reference(FiberRecord& fiber) {
  {
    const Section section;
    const Hold hold(section.thread(), fiber.bias);
    if (!unreference(fiber)) {
      const bool is_forgotten = fiber.state == State::unscheduled && fiber.references == 1;
      if (is_forgotten) apply_discard(section.thread(), fiber);
      return;
    }
  }
  destroy_result(fiber);
  give_back(*attached_thread()->caches, fiber);
}

void apply_abandon(FiberRecord& fiber) {
  fiber.park = fiber.park.in(ParkState::Phase::closed);
  fiber.scheduler.store(nullptr, std::memory_order_relaxed);
}

}  // namespace weft::detail
