#pragma once

#include <memory>
#include <optional>
#include <string>

#include "weft/runtime/fiber/door.h"
#include "weft/runtime/platform/trap.h"
#include "weft/runtime/scheduler/scheduler.h"

namespace weft::detail {

class BlockingPool;

// The scheduler, with what it needs to know of fibers.
class FiberScheduler final : public Scheduler {
 public:
  FiberScheduler(const Settings& settings, unsigned blocking_threads);

  // Traps if `thread` is no worker.
  [[gnu::always_inline]] static FiberScheduler& of(const ThreadState& thread, Site site = {}) {
    if (thread.scheduler == nullptr) [[unlikely]] {
      trap("this call needs a fiber or an isolate; from outside, use a Remote", site);
    }
    return static_cast<FiberScheduler&>(*thread.scheduler);
  }

  // Numbers a fiber that is made from outside the pool.
  std::uint64_t count_outside_fiber() {
    return outside_fibers_.fetch_add(1, std::memory_order_relaxed) + 1;
  }

  const std::shared_ptr<Door>& door() const { return door_; }
  BlockingPool& blocking_pool() const { return *blocking_pool_; }

  std::string describe_waits() override;
  Label label_task(const ThreadState& thread) const override;

  // Ends the run, which then fails with the first such problem.
  void fail(Problem problem);

  // These are for between runs.

  // Runs until the end, and names the fibers that are stuck then.
  std::expected<void, Problem> run_fibers(Until until);
  // Ends every fiber and isolate, or names the fibers that would not end.
  std::expected<void, Problem> close();

 private:
  void cancel_fibers() override;
  void tell_fibers_of_drain() override;
  bool has_fibers() const;
  std::expected<void, Problem> end_tasks();
  std::expected<void, Problem> name_stuck_fibers(Ending ending);

  std::atomic<std::uint64_t> outside_fibers_ = 0;
  SpinLock failure_lock_;
  std::optional<Problem> failure_;
  std::shared_ptr<Door> door_;
  std::shared_ptr<BlockingPool> blocking_pool_;
};

}  // namespace weft::detail
