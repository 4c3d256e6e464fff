// Runs a property's cases in batches, each batch in a child process.
//
// A run that fails, in whatever way, ends its child on the spot. Its choices are in shared memory
// by then, so an assertion, a trap and a segfault are all shrunk and replayed alike.
#pragma once

#include <functional>
#include <optional>

#include "weft/props/child_process.h"
#include "weft/props/coverage.h"
#include "weft/props/run.h"

namespace weft::props {

class Sandbox final : private sim::Listener {
 public:
  explicit Sandbox(const PropertyOptions& options);

  struct Verdict {
    std::uint64_t attempt;  // The one that failed, or else how many there were.
    std::optional<Failure> failure;
    std::string output;
  };

  // Calls attempt(first), attempt(first + 1) and so on in a child, until one returns false or its
  // run fails. An attempt calls execute() once, unless it returns false.
  Verdict run_batch(std::uint64_t first, const std::function<bool(std::uint64_t)>& attempt);
  // A run that `repeats` is made twice, and fails if the second is not the same.
  void execute(const Case& test, sim::Chooser& chooser, bool repeats = false);

  // One run, with its events.
  TracedRun trace(const rc::Shrinkable<Case>& test, sim::Chooser& chooser);

  // The same in this process. It raises SIGTRAP at the first event from that step on, and at a
  // failure, and then ends the process.
  [[noreturn]] void debug(const rc::Shrinkable<Case>& test, sim::Chooser& chooser,
                          std::uint64_t step);

  // Of the latest run.
  Schedule schedule() const;

  // For attempts to leave word of themselves.
  Seed& seed();

  // Of all runs so far.
  std::uint64_t runs() const;
  std::uint64_t steps() const;
  Coverage coverage() const;
  const PropertyOptions& options() const { return options_; }

  // It takes a fraction of a second without a step for a hang.
  bool is_impatient = false;

 private:
  struct Shared;
  struct SharedEvent;

  void on_failure(sim::FailureKind kind, std::string_view message, Site site) override;
  void on_sometimes(bool holds, std::string_view claim, Site site) override;
  void on_event(const sim::Event& event) override;
  [[noreturn]] void fail(sim::FailureKind kind, std::string_view message, std::string_view site);
  void serve_batch(std::uint64_t first, const std::function<bool(std::uint64_t)>& attempt);
  bool is_worn_out();
  void run_once(const Case& test, sim::Chooser& chooser, sim::Trail* trail);
  void call_body(const Case& test);
  void run_on_fiber(const Case& test);

  PropertyOptions options_;
  SharedMemory header_;
  SharedMemory departures_;
  SharedMemory events_;
  Shared& shared_;
  std::optional<std::uint64_t> stop_at_;
  bool is_debugged_ = false;
  bool is_second_run_ = false;
  bool is_traced_ = false;
  bool looks_for_leaks_ = false;  // After each run, and not only after a batch.
  bool is_discarded_ = false;
  bool body_has_returned_ = false;
  bool left_fibers_behind_ = false;
  // In the child: what dead nodes have left in it, and its size when the first did.
  std::size_t abandoned_threads_ = 0;
  std::size_t first_size_ = 0;
};

}  // namespace weft::props
