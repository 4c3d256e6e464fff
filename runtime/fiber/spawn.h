// Starting fibers, from a fiber or an isolate. Each of these is called as
//
//   spawn(function, arguments...)
//   spawn(FiberOptions{...}, function, arguments...)
//
// and returns Result<Fiber<T>>, where T is what the function returns. The fiber owns copies of the
// function and the arguments. They fail with Error::no_memory, Error::too_many_mappings,
// Error::bad_setting (for the options), or Error::cancelled after a drain's deadline and during
// the shutdown.
#pragma once

#include "weft/runtime/fiber/fiber.h"
#include "weft/runtime/fiber/launcher.h"

namespace weft {
namespace detail {

inline void leave_unscheduled(FiberRecord& /*fiber*/) {}

template <void (*kLaunch)(FiberRecord&), class Build, class T = std::invoke_result_t<Build>::Value>
[[gnu::always_inline]] inline Result<Fiber<T>> start_fiber(FiberScheduler& scheduler,
                                                           const FiberOptions* options, Site site,
                                                           Build build) {
  step(Action::spawn, nullptr, site);
  const Enrolment enrolment =
      kLaunch == leave_unscheduled ? Enrolment::unscheduled : Enrolment::with_handle;
  const Result<FiberRecord*> fiber = create_fiber(scheduler, options, enrolment, site, build);
  if (!fiber) [[unlikely]] {
    return failure(fiber.error());
  }
  kLaunch(**fiber);
  return Result<Fiber<T>>(std::in_place, **fiber);
}

template <void (*kLaunch)(FiberRecord&)>
struct StartHere {
  template <class Build>
  [[gnu::always_inline]] static auto start(const FiberOptions* options, Site site, Build build) {
    return start_fiber<kLaunch>(FiberScheduler::of(this_thread(), site), options, site, build);
  }
};

}  // namespace detail

// Queues a new fiber.
inline constexpr detail::Launcher<detail::StartHere<detail::launch>> spawn;

// Switches to a new fiber at once, and puts the caller at the front of the queue, so that a tree of
// fibers runs depth first. From an isolate, or pinned to another worker, it is spawn.
inline constexpr detail::Launcher<detail::StartHere<detail::launch_first>> go;

// Makes a fiber that runs only after Fiber::schedule().
inline constexpr detail::Launcher<detail::StartHere<detail::leave_unscheduled>> make_fiber;

}  // namespace weft
