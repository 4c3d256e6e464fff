// Runs a property's cases in batches, each batch in a child process.
//
// A run that fails, in whatever way, ends its child on the spot. Its choices are in shared memory
// by then, so an assertion, a trap and a segfault are all shrunk and replayed alike.
#pragma once

#include <functional>
#include <optional>

#include "weft/props/child_process.h"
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
  void execute(const Case& test, sim::Chooser& chooser);

  // One run, with its events.
  TracedRun trace(const rc::Shrinkable<Case>& test, sim::Chooser& chooser);

  // Of the latest run.
  Schedule schedule() const;

  // For attempts to leave word of themselves.
  Seed& seed();

  // Of all runs so far.
  std::uint64_t runs() const;
  std::uint64_t steps() const;
  bool has_checked() const;  // One of them was neither discarded nor skipped.
  // Each sometimes() that they reached and never found to hold, with its place.
  std::vector<std::string> unmet_claims() const;

 private:
  struct Shared;
  struct SharedEvent;

  void on_failure(sim::FailureKind kind, std::string_view message, Site site) override;
  void on_sometimes(bool holds, std::string_view claim, Site site) override;
  void on_event(const sim::Event& event) override;
  [[noreturn]] void fail(sim::FailureKind kind, std::string_view message, std::string_view site);
  void serve_batch(std::uint64_t first, const std::function<bool(std::uint64_t)>& attempt);
  bool is_worn_out();
  void call_body(const Case& test);
  void run_on_fiber(const Case& test);

  PropertyOptions options_;
  SharedMemory header_;
  SharedMemory departures_;
  SharedMemory events_;
  Shared& shared_;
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
