#pragma once

#include <string>

#include "weft/runtime/platform/trap.h"
#include "weft/runtime/scheduler/scheduler.h"

namespace weft::detail {

// The scheduler, with what it needs to know of fibers.
class FiberScheduler final : public Scheduler {
 public:
  using Scheduler::Scheduler;

  // Traps if `thread` is no worker.
  [[gnu::always_inline]] static FiberScheduler& of(const ThreadState& thread, Site site = {}) {
    if (thread.scheduler == nullptr) [[unlikely]] {
      trap("this call needs a fiber or an isolate; from outside, use the Runtime's own", site);
    }
    return static_cast<FiberScheduler&>(*thread.scheduler);
  }

  // Relaxed: it changes only between runs.
  [[gnu::always_inline]] bool is_closing() const {
    return closing_.load(std::memory_order_relaxed);
  }

  // Numbers a fiber that is made from outside the pool.
  std::uint64_t count_outside_fiber() {
    return outside_fibers_.fetch_add(1, std::memory_order_relaxed) + 1;
  }

  // These are for between runs.
  bool has_fibers() const;

  std::string describe_waits() override;
  // Ends every fiber and isolate, or names the fibers that would not end.
  std::expected<void, Problem> close(Clock::duration grace);

 private:
  std::atomic<bool> closing_ = false;
  std::atomic<std::uint64_t> outside_fibers_ = 0;
};

}  // namespace weft::detail
