#include "weft/runtime/fiber/lifecycle.h"

#include "weft/runtime/fiber/end_watcher.h"
#include "weft/runtime/memory/context_access.h"

namespace weft::detail {
namespace {

using State = FiberRecord::State;

bool is_valid(Scheduler& scheduler, const FiberOptions& options) {
  return options.name.size() <= kLongestName && options.stack_size <= kMostStackSize &&
         options.guard_size <= kMostStackSize &&
         (!options.worker || scheduler.provide_worker(*options.worker));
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

// `options` may be null.
[[gnu::always_inline]] inline Result<FiberRecord*> allocate(FiberScheduler& scheduler,
                                                            StackPool& pool,
                                                            const ClosureShape& closure, Site site,
                                                            const FiberOptions* options) {
  if (scheduler.wind_down().is_cancelling()) [[unlikely]] {
    return failure(Error::cancelled);
  }
  ThreadCaches& caches = *this_thread().caches;
  FiberRecord* fiber = is_injected(Injection::no_memory) ? nullptr : take_record(caches);
  if (fiber == nullptr) [[unlikely]] {
    return failure(Error::no_memory);
  }
  const Result<Stack*> taken = pool.take(caches);
  if (!taken) [[unlikely]] {
    return give_back(caches, *fiber), failure(taken.error());
  }

  Stack& stack = **taken;
  std::byte* top = stack.top() - sizeof(FiberFrame);
  auto* frame = new (top) FiberFrame;
  frame->stack = &stack;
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
  top -= closure.size;
  top -= reinterpret_cast<std::uintptr_t>(top) & (closure.alignment - 1);
  frame->closure = top;
  prepare_stack(fiber->continuation, stack.bottom, top, closure.entry);
  return fiber;
}

// With the record held, once no joiner is left: after this hold it may be reused. Returns whether
// that was the last reference.
[[gnu::always_inline]] inline bool let_go_of_self(FiberRecord& self) {
  if (self.references != 1 || self.destroy_result == nullptr) [[likely]] {
    self.scheduler.store(nullptr, std::memory_order_relaxed);
  }
  return unreference(self);
}

// For a fiber that has ended, inside the gate. It lets go in the same hold as it serves the last.
[[gnu::noinline]] bool serve_joiners(ThreadState& thread, FiberRecord& self) {
  for (;;) {
    WakeTicket joiner;
    const EndWatcher* watcher = nullptr;
    std::optional<bool> is_last;
    {
      const Hold hold(thread, self.bias);
      if (const Waiter* first = self.joiners.front()) {
        joiner = serve_first(self.joiners);
        if (!joiner) watcher = static_cast<const EndWatcher*>(first);
      }
      if (self.joiners.empty()) is_last = let_go_of_self(self);
    }
    if (joiner) wake(thread, joiner);
    if (watcher != nullptr) thread.scheduler->post(*watcher->parcel, watcher->worker);
    if (is_last) return *is_last;
  }
}

// This may block, so the fiber has stayed whole. It starts and ends inside a gate.
[[gnu::noinline]] void destroy_unwanted_result(FiberRecord& self) {
  attached_thread()->gate->leave();
  destroy_result(self);
  drop_surroundings(self);
  ThreadState& thread = *attached_thread();
  thread.gate->enter();
  const Hold hold(thread, self.bias);
  self.scheduler.store(nullptr, std::memory_order_relaxed);
}

[[noreturn, gnu::cold]] void trap_ended_with_lock(const FiberRecord& self) {
  trap(self.name() + " ended while it held a Mutex", self.frame->site);
}

[[noreturn, gnu::always_inline]] inline void end(FiberRecord& self, State state) {
  ThreadState* thread = attached_thread();
  if (self.frame->locals != nullptr || thread->context != nullptr) [[unlikely]] {
    drop_surroundings(self);
    thread = attached_thread();
  }
  if (is_observed()) [[unlikely]] {
    hooks.observer->note(Action::end, nullptr, {}, nullptr);
  }
  if (self.frame->locks_held != 0) trap_ended_with_lock(self);
  Stack& stack = *self.frame->stack;
  thread->gate->enter();

  bool has_joiners = false;
  bool is_last = false;
  {
    const Hold hold(*thread, self.bias);
    self.state = state;  // Written once: from now on, joiners read it without a hold.
    has_joiners = !self.joiners.empty();
    if (!has_joiners) is_last = let_go_of_self(self);
  }
  if (has_joiners) is_last = serve_joiners(*thread, self);
  if (is_last && self.destroy_result != nullptr) [[unlikely]] {
    destroy_unwanted_result(self);
    thread = attached_thread();
  }

  ++thread->worker->fibers_ended;
  Continuation& next = thread->worker->successor(*thread);
  // No schedule point may follow: simulated threads share their caches.
  if (is_last) give_back(*thread->caches, self);
  StackPool::give_back(*thread->caches, stack);
  exit_stack(next);
}

}  // namespace

Result<FiberRecord*> allocate_fiber(FiberScheduler& scheduler, const ClosureShape& closure,
                                    Site site) {
  return allocate(scheduler, scheduler.stacks(), closure, site, nullptr);
}

Result<FiberRecord*> allocate_fiber(FiberScheduler& scheduler, const ClosureShape& closure,
                                    Site site, const FiberOptions& options) {
  if (scheduler.wind_down().is_cancelling()) return failure(Error::cancelled);
  if (!is_valid(scheduler, options)) return failure(Error::bad_setting);
  StackPool* pool = &scheduler.stacks();
  if (options.stack_size != 0 || options.guard_size != 0) {
    pool = &StackPool::of(options.stack_size != 0 ? options.stack_size : pool->stack_size(),
                          options.guard_size != 0 ? options.guard_size : pool->guard_size());
  }
  return allocate(scheduler, *pool, closure, site, &options);
}

void deallocate_fiber(FiberRecord& fiber) {
  ThreadCaches& caches = *this_thread().caches;
  StackPool::give_back(caches, *fiber.frame->stack);
  give_back(caches, fiber);
}

// The record is not held: a stale waker reads only `park`, which stays as it is.
void enrol(FiberScheduler& scheduler, FiberRecord& fiber, Enrolment enrolment) {
  with_one_branch([&scheduler, &fiber, enrolment] [[gnu::always_inline]] () {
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
    if (is_observed()) [[unlikely]] {
      hooks.observer->task_created(fiber, {frame.given_name}, frame.site);
    }
    probe::spawn(&fiber);
    light_fence();  // Either we see that a drain has expired, or it finds this fiber.
    if (scheduler.wind_down().has_expired()) [[unlikely]] {
      cancel(fiber);
    }
  });
}

void launch(FiberRecord& fiber) {
  with_one_branch([&fiber] [[gnu::always_inline]] () {
    const Section section(*attached_thread());
    schedule(section.thread(), fiber);
  });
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
  with_one_branch([&self, state] [[gnu::always_inline]] () { end(self, state); });
  std::unreachable();
}

void add_reference(FiberRecord& fiber) {
  const Section section;
  const Hold hold(section.thread(), fiber.bias);
  ++fiber.references;
}

void drop_reference(FiberRecord& fiber) {
  with_one_branch([&fiber] [[gnu::always_inline]] () {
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
  });
}

void apply_abandon(FiberRecord& fiber) {
  fiber.park = fiber.park.in(ParkState::Phase::closed);
  fiber.scheduler.store(nullptr, std::memory_order_relaxed);
}

}  // namespace weft::detail
