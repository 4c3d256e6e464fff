// A fiber from its making to its end, and the references to its record.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>

#include "weft/runtime/fiber/fiber_scheduler.h"
#include "weft/runtime/fiber/record_pool.h"
#include "weft/runtime/fiber/waiters.h"

namespace weft {

struct FiberOptions {
  std::string_view name;           // Copied. At most 256 bytes.
  std::optional<unsigned> worker;  // Pins the fiber to this worker.
  std::size_t stack_size = 0;      // 0 for the runtime's.
  std::size_t guard_size = 0;      // 0 for the runtime's.
  // Becomes the fiber's current Context, and cannot be closed until the fiber has ended.
  Context* context = nullptr;
};

namespace detail {

// A callable and the fiber's own copies of its arguments.
template <class F, class... Args>
struct Closure {
  using Value = std::remove_cvref_t<std::invoke_result_t<F, Args...>>;

  Value operator()() { return std::apply(std::move(function), std::move(arguments)); }

  F function;
  [[no_unique_address]] std::tuple<Args...> arguments;
};

// Keeps a large closure from eating the stack.
template <class Inner>
struct BoxedClosure {
  using Value = Inner::Value;

  Value operator()() { return (*inner)(); }

  std::unique_ptr<Inner> inner;
};

struct ClosureShape {
  std::size_t size;
  std::size_t alignment;
  StackEntry entry;
};

// Gets a record and a stack, with room on it for a closure.
Result<FiberRecord*> allocate_fiber(FiberScheduler& scheduler, const ClosureShape& closure,
                                    Site site);
Result<FiberRecord*> allocate_fiber(FiberScheduler& scheduler, const ClosureShape& closure,
                                    Site site, const FiberOptions& options);
// Undoes that.
void deallocate_fiber(FiberRecord& fiber);

enum class Enrolment : std::uint8_t { with_handle, without_handle, unscheduled };

// Makes an allocated fiber, with its closure built, count as one of the scheduler's.
void enrol(FiberScheduler& scheduler, FiberRecord& fiber, Enrolment enrolment);

// Queues an enrolled fiber that nobody else knows of yet.
void launch(FiberRecord& fiber);
// The same, but switches to it at once if the caller is a fiber on a worker where it may run.
[[gnu::always_inline]] inline void launch_first(FiberRecord& fiber) {
  with_one_branch([&fiber] [[gnu::always_inline]] () {
    ThreadState& thread = *attached_thread();
    if (thread.fiber == nullptr || (fiber.is_pinned() && fiber.home != thread.worker->index())) {
      return launch(fiber);
    }
    Section section(thread);
    auto& self = static_cast<FiberRecord&>(*thread.fiber);
    thread.worker->push_front(self);
    thread.fiber = &fiber;
    if (is_directed()) [[unlikely]] {
      hooks.director->handed_over(fiber);
    }
    switch_stack(thread, self.continuation, fiber.continuation);
    section.resume();
  });
}

// Queues a fiber unless that has been done.
bool try_schedule(FiberRecord& fiber);
// With the record held: a fiber that has not begun will only be destroyed, and is queued for that.
void apply_discard(ThreadState& inside, FiberRecord& fiber);

// Inside a catch block of the running fiber.
[[gnu::cold]] void keep_exception(FiberRecord& self);
// Destroys the running fiber's local values, and lets go of its Context.
void drop_surroundings(FiberRecord& self);
[[noreturn]] void end_fiber(FiberRecord& self, FiberRecord::State state);

void add_reference(FiberRecord& fiber);
void drop_reference(FiberRecord& fiber);

// With the record held, for a fiber that would not end: it never runs again, and its stack is lost.
void apply_abandon(FiberRecord& fiber);

template <class C>
void fiber_main(Continuation* /*self*/, Continuation* from) {
  using State = FiberRecord::State;
  begin_stack(from);
  ThreadState& thread = *attached_thread();
  auto& self = static_cast<FiberRecord&>(*thread.fiber);
  thread.context = self.frame->given_context;
  thread.gate->leave();

  C& closure = *static_cast<C*>(self.frame->closure);
  State state = State::discarded;
  if (!self.frame->discard) [[likely]] {
    try {
      if constexpr (std::is_void_v<typename C::Value>) {
        closure();
      } else {
        ResultSlot<typename C::Value>::fill(self, std::ref(closure));
      }
      state = State::returned;
    } catch (...) {
      keep_exception(self);
      state = State::threw;
    }
  }
  std::destroy_at(&closure);
  end_fiber(self, state);
}

inline constexpr auto kIgnoreClosure = [](auto& /*closure*/) {};

// Makes and enrols a fiber whose closure is what `build` returns, and shows that to `inspect`.
template <class Build, class Inspect = decltype(kIgnoreClosure),
          class C = std::invoke_result_t<Build>>
[[gnu::always_inline]] inline Result<FiberRecord*> create_fiber(FiberScheduler& scheduler,
                                                                const FiberOptions* options,
                                                                Enrolment enrolment, Site site,
                                                                Build build, Inspect inspect = {}) {
  constexpr std::size_t kLargestOnStack = 1024;
  if constexpr (sizeof(C) > kLargestOnStack) {
    return create_fiber(
        scheduler, options, enrolment, site,
        [&] { return BoxedClosure<C>{std::unique_ptr<C>(new C(build()))}; },
        [&](BoxedClosure<C>& boxed) { inspect(*boxed.inner); });
  } else {
    static constexpr ClosureShape kShape{sizeof(C), alignof(C), fiber_main<C>};
    const Result<FiberRecord*> allocated = options != nullptr
                                               ? allocate_fiber(scheduler, kShape, site, *options)
                                               : allocate_fiber(scheduler, kShape, site);
    if (!allocated) [[unlikely]] {
      return failure(allocated.error());
    }
    FiberRecord* fiber = *allocated;
    try {
      inspect(*new (fiber->frame->closure) C(build()));
    } catch (...) {
      deallocate_fiber(*fiber);
      throw;
    }
    enrol(scheduler, *fiber, enrolment);
    return fiber;
  }
}

}  // namespace detail
}  // namespace weft
