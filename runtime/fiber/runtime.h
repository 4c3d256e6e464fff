#pragma once

#include <chrono>
#include <expected>

#include "weft/runtime/fiber/registry.h"
#include "weft/runtime/fiber/remote.h"

namespace weft {

struct RuntimeOptions {
  // At most 1,024. With 0, one for each CPU that the process may use.
  unsigned workers = 0;
  // Keeps each worker, and so each shard, on a CPU of its own during a run.
  bool pin_to_cores = false;
  // For each fiber: from 16 KiB to 1 GiB. Only the pages that it touches are resident.
  std::size_t stack_size = detail::kDefaultStackSize;
  // What lies below each stack to catch an overflow: at most 1 GiB.
  std::size_t guard_size = detail::kDefaultGuardSize;
  // How long a drain or the shutdown waits for the fibers that it has cancelled to return.
  Clock::duration shutdown_grace = std::chrono::seconds(5);
  // The most threads that run blocking() jobs: from 1 to 1,024.
  unsigned blocking_threads = 16;
  // A task that holds its worker for longer is logged, with its stack. At least 1 ms, or 0 for
  // never.
  Clock::duration longest_slice = std::chrono::milliseconds(100);
};

// A failed run is a deadlock (Error::deadlock, and the message says who waits for what), fibers
// that outlast a drain's grace (Error::timed_out), a root supervisor that gave up
// (Error::escalated), a bad option (Error::bad_setting), or a backend that could not start.
using RunResult = std::expected<void, Problem>;

// A pool of workers, and the fibers and isolates on them.
class Runtime {
  struct Start {
    explicit Start(Runtime& owner) : runtime(owner) {}

    template <class Build>
    auto start(const FiberOptions* options, Site site, Build build) const {
      const detail::Door::Pass pass(*runtime.scheduler_.door());
      using Started = Result<Fiber<typename std::invoke_result_t<Build>::Value>>;
      if (!pass) return Started(std::unexpect, Error::cancelled);
      return detail::start_fiber<detail::launch>(runtime.scheduler_, options, site, build);
    }

    Runtime& runtime;
  };

 public:
  explicit Runtime(const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  // Shuts down, and reports any fiber that would not end.
  ~Runtime();

  // Like weft::spawn, from any thread. The fiber runs during the present or the next run.
  detail::Launcher<Start> spawn{*this};

  // Makes the calling thread worker 0 until stop(), or until nothing is runnable and no timer, I/O,
  // blocking job or Remote is pending. Fibers that are still parked then are a deadlock. It may be
  // called again.
  [[nodiscard]] RunResult run();

  // The same, after spawning `main`. If that throws, the run stops and this rethrows.
  template <std::invocable Main>
  [[nodiscard]] RunResult run(Main main, Site site = Site::current()) {
    return run_main(detail::Scheduler::Until::idle, std::move(main), site);
  }

  // Like run(), but only stop() or a drain ends it: for a server.
  [[nodiscard]] RunResult run_until_stopped();

  template <std::invocable Main>
  [[nodiscard]] RunResult run_until_stopped(Main main, Site site = Site::current()) {
    return run_main(detail::Scheduler::Until::stopped, std::move(main), site);
  }

  // Ends the present run after the slices in flight, or else the next run at once. Safe from any
  // thread and from a signal handler.
  void stop() { scheduler_.stop(); }

  // Winds the runtime down, for good. New I/O fails with Error::cancelled, except in a Shield.
  // Isolates get Shutdown, supervisors stop their children, and all else goes on. At the deadline,
  // or as soon as nothing more can happen, every fiber and operation is cancelled, every isolate
  // ends and spawns fail. The run returns when the fibers have. Safe from any thread and from a
  // signal handler; of several deadlines the earliest counts.
  void drain(Deadline deadline) { scheduler_.drain(deadline); }
  // False once a drain has begun.
  bool accepting_io() const { return !scheduler_.wind_down().is_draining(); }

  // Any thread may call these two.
  Remote remote() { return Remote(scheduler_); }
  std::vector<WorkerCounters> counters() const { return detail::counters_of(scheduler_); }

  // Like weft::list_tasks(), but also from outside, between runs.
  std::vector<TaskInfo> list_tasks(Site site = Site::current()) {
    return detail::list_tasks(scheduler_, site);
  }

  // Destroys the fibers that never ran, cancels the rest and lets them return, and ends every
  // isolate. Fails, naming them, if some fibers are stuck (Error::deadlock) or keep running past
  // the grace (Error::timed_out). It may be called again; calling it during a run traps, as does
  // running afterwards.
  [[nodiscard]] RunResult shutdown();

  // For the layers built on fibers.
  friend detail::FiberScheduler& scheduler_of(Runtime& runtime) { return runtime.scheduler_; }

 private:
  RunResult run_until(detail::Scheduler::Until until);

  template <class Main>
  RunResult run_main(detail::Scheduler::Until until, Main main, Site site) {
    auto body = [this, main = std::move(main)]() mutable {
      detail::blocking_fiber({}).frame->is_wefts_own = true;
      try {
        static_cast<void>(std::invoke(std::move(main)));
      } catch (...) {
        const detail::WindDown& wind_down = scheduler_.wind_down();
        if (wind_down.is_closing()) throw;
        if (wind_down.is_draining() && detail::is_cancellation(std::current_exception())) return;
        main_failure_ = std::current_exception();
        stop();
      }
    };
    if (scheduler_.wind_down().is_closing()) return run_until(until);
    const auto fiber =
        spawn({.name = "main"}, std::move(body), detail::NoArgument(), detail::NoArgument(),
              detail::NoArgument(), detail::NoArgument(), site);
    if (!fiber) {
      return std::unexpected(Problem{fiber.error(), "no main fiber: " + fiber.error().message()});
    }
    return run_until(until);
  }

  const char* bad_option_;
  std::exception_ptr main_failure_;
  detail::FiberScheduler scheduler_;
};

// Like the Runtime's own, for the calling fiber's or isolate's runtime.
void stop(Site site = Site::current());
void drain(Deadline deadline, Site site = Site::current());

// Whether a runtime could start on this machine, and if not, the likely cause and its cure.
[[nodiscard]] Result<> preflight();

}  // namespace weft
