#include "weft/runtime/fiber/runtime.h"

namespace weft {

using namespace detail;

namespace {

const char* find_bad_option(const RuntimeOptions& options) {
  if (options.workers > kMostWorkers) return "RuntimeOptions::workers must be at most 1024";
  if (options.stack_size < kLeastStackSize || options.stack_size > kMostStackSize) {
    return "RuntimeOptions::stack_size must be from 16 KiB to 1 GiB";
  }
  if (options.guard_size > kMostStackSize) {
    return "RuntimeOptions::guard_size must be at most 1 GiB";
  }
  if (options.shutdown_grace <= Clock::duration::zero()) {
    return "RuntimeOptions::shutdown_grace must be positive";
  }
  return nullptr;
}

FiberScheduler make_scheduler(const RuntimeOptions& options) {
  return {
      options.workers != 0 ? options.workers : std::min(backend().default_workers(), kMostWorkers),
      options.pin_to_cores, StackPool::of(options.stack_size, options.guard_size)};
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options)
    : bad_option_(find_bad_option(options)),
      shutdown_grace_(options.shutdown_grace),
      scheduler_(make_scheduler(bad_option_ == nullptr ? options : RuntimeOptions{.workers = 1})) {}

Runtime::~Runtime() {
  if (const RunResult ended = shutdown(); !ended) report_unhandled(ended.error().message);
}

RunResult Runtime::run() { return run_until(Scheduler::Until::idle); }

RunResult Runtime::run_until_stopped() { return run_until(Scheduler::Until::stopped); }

RunResult Runtime::run_until(Scheduler::Until until) {
  if (scheduler_.is_closing()) trap("a runtime cannot run after it has been shut down");
  if (bad_option_ != nullptr) return std::unexpected(Problem{Error::bad_setting, bad_option_});
  for (;;) {
    const Result<Scheduler::Ending> ending = scheduler_.run(until);
    if (main_failure_) std::rethrow_exception(std::exchange(main_failure_, nullptr));
    if (!ending) return std::unexpected(Problem{ending.error(), ending.error().message()});
    if (*ending == Scheduler::Ending::stopped || !scheduler_.has_fibers()) return {};
    // Another thread may spawn or wake a fiber just as the run ends.
    const std::string waits = scheduler_.describe_waits();
    if (any_is_runnable(scheduler_)) continue;
    if (waits.empty()) return {};
    return std::unexpected(Problem{Error::deadlock, "deadlock:" + waits});
  }
}

RunResult Runtime::shutdown() {
  if (scheduler_.is_running()) trap("a runtime cannot be shut down during a run: stop it first");
  return scheduler_.close(shutdown_grace_);
}

void stop(Site site) {
  step(Action::stop, nullptr, site);
  FiberScheduler::of(this_thread(), site).stop();
}

Result<> preflight() { return backend().preflight(); }

}  // namespace weft
