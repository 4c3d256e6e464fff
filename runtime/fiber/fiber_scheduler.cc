#include "weft/runtime/fiber/fiber_scheduler.h"

#include "weft/runtime/fiber/lifecycle.h"
#include "weft/runtime/fiber/park.h"
#include "weft/runtime/fiber/registry.h"

namespace weft::detail {

bool FiberScheduler::has_fibers() const {
  std::uint64_t live = outside_fibers_.load(std::memory_order_relaxed);
  for (unsigned i = 0; i < size; ++i) live += worker(i).fibers_started - worker(i).fibers_ended;
  return live != 0;
}

std::string FiberScheduler::describe_waits() { return describe_fibers(*this); }

std::expected<void, Problem> FiberScheduler::close(Clock::duration grace) {
  if (closing_.exchange(true, std::memory_order_relaxed)) return {};
  const bool has_isolates = extension() != nullptr && extension()->close();
  if (!has_fibers() && !has_isolates) return {};

  for (FiberRecord* fiber : fibers_of(*this)) {
    fiber->frame->discard = true;
    cancel(*fiber);
    try_schedule(*fiber);
  }
  // A stop, whether it came before or comes now, does not cut the shutdown short.
  const Deadline limit = grace;
  Result<Ending> ending = Ending::stopped;
  while (ending == Ending::stopped && Clock::now() < limit.time()) ending = run(Until::idle, limit);
  if (!ending) run_without_backend();
  if (!has_fibers()) return {};

  const Problem stuck{any_is_runnable(*this) ? Error::timed_out : Error::deadlock,
                      "cancelled fibers would not return:" + describe_waits()};
  for (FiberRecord* fiber : fibers_of(*this)) abandon(*fiber);
  return std::unexpected(stuck);
}

}  // namespace weft::detail
