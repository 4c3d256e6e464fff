// What a fiber can do to itself. Each of these traps outside a fiber, unless stated.
#pragma once

#include <concepts>
#include <exception>
#include <functional>
#include <optional>

#include "weft/runtime/fiber/park.h"

namespace weft {

// Goes to the back of this worker's queue.
[[gnu::always_inline]] inline void yield(Site site = Site::current()) {
  using namespace detail;
  with_one_branch([site] [[gnu::always_inline]] () {
    step(Action::yield, nullptr, site);
    FiberRecord& self = blocking_fiber(site);
    Section section(*attached_thread());
    ThreadState& thread = section.thread();
    Worker& worker = *thread.worker;
    if (worker.has_nothing_else()) return;
    worker.push(self);
    switch_stack(thread, self.continuation, worker.successor(thread));
    section.resume();
  });
}

// Waits for a duration, or until a point of Clock. Fails with Error::cancelled.
[[nodiscard]] Result<> sleep(Deadline until, Site site = Site::current());

// Whether this fiber has been cancelled. False inside a Shield, and outside a fiber.
bool is_cancelled();

// Whether the caller may start I/O, which a drain refuses. True outside the pool.
bool accepting_io(Site site = Site::current());

// While one lives, this fiber's blocking calls ignore cancellation, so that it can clean up; their
// deadlines still apply. It may also start I/O during a drain, until that drain's deadline.
class [[nodiscard]] Shield {
 public:
  explicit Shield(Site site = Site::current())
      : frame_(*detail::running_fiber("have a Shield", site).frame) {
    ++frame_.shields;
  }
  Shield(const Shield&) = delete;
  Shield& operator=(const Shield&) = delete;
  ~Shield() { --frame_.shields; }

 private:
  detail::FiberFrame& frame_;
};

// Which worker the caller is on, from 0. Empty outside the pool.
std::optional<unsigned> worker_id();

// How many workers the caller's runtime has. Traps outside the pool.
unsigned worker_count();

// Ends one suspend(). It may be copied, kept for ever and used from any thread: only the first
// wake counts, and only for the suspend that gave it out. It does not keep a run going, as a Remote
// does.
class Waker {
 public:
  Waker() = default;
  explicit Waker(detail::WakeTicket ticket) : ticket_(ticket) {}

  void wake(Site site = Site::current()) const;

 private:
  detail::WakeTicket ticket_;
};

namespace detail {
Result<> suspend(FiberRecord& self, Commit commit, Deadline deadline, Site site);
bool may_start_io(const ThreadState& thread);
}  // namespace detail

// Parks this fiber until its Waker is used. `commit` gets the Waker after the fiber has left its
// stack, and must not block. If it returns false or throws, the fiber resumes at once. Fails with
// Error::cancelled or Error::timed_out.
template <std::invocable<Waker> F>
[[nodiscard]] Result<> suspend(F&& commit, Deadline deadline = {}, Site site = Site::current()) {
  detail::step(detail::Action::suspend, nullptr, site);
  detail::FiberRecord& self = detail::blocking_fiber(site);
  if (self.is_cancelled()) return detail::refuse_cancelled();
  std::exception_ptr thrown;
  auto call = [&, waker = Waker(self.next_wake())]() -> bool {
    try {
      if constexpr (std::is_void_v<std::invoke_result_t<F, Waker>>) {
        std::invoke(std::forward<F>(commit), waker);
        return true;
      } else {
        return std::invoke(std::forward<F>(commit), waker);
      }
    } catch (...) {
      thrown = std::current_exception();
      return false;
    }
  };
  const Result<> result = detail::suspend(
      self, {[](void* argument) { return (*static_cast<decltype(call)*>(argument))(); }, &call},
      deadline, site);
  if (thrown) std::rethrow_exception(thrown);
  return result;
}

}  // namespace weft
