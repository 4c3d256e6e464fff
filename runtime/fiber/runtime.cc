#include "weft/runtime/fiber/runtime.h"

namespace weft {

using namespace detail;
using namespace std::chrono_literals;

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
  if (options.blocking_threads == 0 || options.blocking_threads > kMostWorkers) {
    return "RuntimeOptions::blocking_threads must be from 1 to 1024";
  }
  if (options.longest_slice != 0ms && options.longest_slice < 1ms) {
    return "RuntimeOptions::longest_slice must be 0, or at least 1 ms";
  }
  return nullptr;
}

FiberScheduler make_scheduler(const RuntimeOptions& options) {
  const unsigned workers =
      options.workers != 0 ? options.workers : std::min(backend().default_workers(), kMostWorkers);
  return {{workers, options.pin_to_cores, StackPool::of(options.stack_size, options.guard_size),
           options.shutdown_grace, options.longest_slice},
          options.blocking_threads};
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options)
    : bad_option_(find_bad_option(options)),
      scheduler_(make_scheduler(bad_option_ == nullptr ? options : RuntimeOptions{.workers = 1})) {}

Runtime::~Runtime() {
  if (const RunResult ended = shutdown(); !ended) report_unhandled(ended.error().message);
}

RunResult Runtime::run() { return run_until(Scheduler::Until::idle); }

RunResult Runtime::run_until_stopped() { return run_until(Scheduler::Until::stopped); }

RunResult Runtime::run_until(Scheduler::Until until) {
  if (scheduler_.wind_down().is_closing()) trap("a runtime cannot run after it has been shut down");
  if (bad_option_ != nullptr) return std::unexpected(Problem{Error::bad_setting, bad_option_});
  RunResult result = scheduler_.run_fibers(until);
  if (main_failure_) std::rethrow_exception(std::exchange(main_failure_, nullptr));
  return result;
}

RunResult Runtime::shutdown() {
  if (scheduler_.is_running()) trap("a runtime cannot be shut down during a run: stop it first");
  return scheduler_.close();
}

void stop(Site site) {
  step(Action::stop, nullptr, site);
  FiberScheduler::of(this_thread(), site).stop();
}

void drain(Deadline deadline, Site site) {
  step(Action::drain, nullptr, site);
  FiberScheduler::of(this_thread(), site).drain(deadline);
}

Result<> preflight() { return backend().preflight(); }

}  // namespace weft
