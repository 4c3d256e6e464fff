#include "weft/runtime/fiber/fiber_scheduler.h"

#include <mutex>

#include "weft/runtime/fiber/blocking_pool.h"
#include "weft/runtime/fiber/faults.h"
#include "weft/runtime/fiber/lifecycle.h"
#include "weft/runtime/fiber/registry.h"

namespace weft::detail {

FiberScheduler::FiberScheduler(const Settings& settings, unsigned blocking_threads)
    : Scheduler(settings, spare_records),
      door_(std::make_shared<Door>()),
      blocking_pool_(std::make_shared<BlockingPool>(blocking_threads)) {
  name_faulting_tasks();
}

bool FiberScheduler::has_fibers() const {
  std::uint64_t live = outside_fibers_.load(std::memory_order_relaxed);
  for (unsigned i = 0; i < size; ++i) live += worker(i).fibers_started - worker(i).fibers_ended;
  return live != 0;
}

std::string FiberScheduler::describe_waits() {
  const Extension* isolates = extension();
  return (has_fibers() ? describe_fibers(*this) : "") +
         (isolates != nullptr ? isolates->describe_waits() : "");
}

Label FiberScheduler::label_task(const ThreadState& thread) const {
  if (thread.activation != nullptr) return extension()->label(*thread.activation);
  return thread.fiber != nullptr ? static_cast<FiberRecord*>(thread.fiber)->label() : Label();
}

void FiberScheduler::cancel_fibers() { for_each_fiber(*this, apply_cancel); }

void FiberScheduler::tell_fibers_of_drain() {
  for_each_fiber(*this, [](ThreadState& thread, FiberRecord& fiber) {
    if (fiber.frame->ends_on_drain) apply_cancel(thread, fiber);
  });
}

void FiberScheduler::fail(Problem problem) {
  const std::lock_guard lock(failure_lock_);
  if (!failure_) failure_ = std::move(problem);
  stop();
}

std::expected<void, Problem> FiberScheduler::run_fibers(Until until) {
  for (;;) {
    const Result<Ending> ending = run(until);
    if (!ending) return std::unexpected(Problem{ending.error(), ending.error().message()});
    if (failure_) return std::unexpected(*std::exchange(failure_, std::nullopt));
    if (*ending == Ending::stopped || (!has_fibers() && extension() == nullptr)) return {};
    auto outcome = name_stuck_fibers(*ending);
    // Another thread may spawn or wake a fiber just as the run ends.
    if (*ending == Ending::out_of_grace || !has_fibers() || !any_is_runnable(*this)) return outcome;
  }
}

std::expected<void, Problem> FiberScheduler::name_stuck_fibers(Ending ending) {
  const std::string waits = describe_waits();
  if (waits.empty()) return {};
  const char* what =
      wind_down().is_cancelling() ? "cancelled fibers would not return:" : "deadlock:";
  return std::unexpected(
      Problem{ending == Ending::idle ? Error::deadlock : Error::timed_out, what + waits});
}

std::expected<void, Problem> FiberScheduler::close() {
  door_->close();
  if (!begin_closing()) return {};
  auto outcome = end_tasks();
  blocking_pool_->close();
  return outcome;
}

std::expected<void, Problem> FiberScheduler::end_tasks() {
  const bool has_isolates = extension() != nullptr && extension()->close();
  if (!has_fibers() && !has_isolates) return {};

  for_each_fiber(*this, [](ThreadState& thread, FiberRecord& fiber) {
    apply_cancel(thread, fiber);
    apply_discard(thread, fiber);
  });
  // A stop, whether it came before or comes now, does not cut the shutdown short.
  Result<Ending> ending = run(Until::idle);
  while (ending == Ending::stopped && !wind_down().is_alarm_due()) ending = run(Until::idle);
  if (!ending) run_without_backend();
  if (!has_fibers()) return {};

  auto outcome = name_stuck_fibers(ending.value_or(Ending::out_of_grace));
  for_each_fiber(*this, [](ThreadState&, FiberRecord& fiber) { apply_abandon(fiber); });
  return outcome;
}

}  // namespace weft::detail
