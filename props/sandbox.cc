#include "weft/props/sandbox.h"

#include <array>
#include <atomic>
#include <csignal>

#include <fmt/core.h>
#include <gtest/gtest-spi.h>

#include "weft/props/sanitizer_report.h"
#include "weft/props/strategies.h"
#include "weft/runtime/fiber.h"
#include "weft/runtime/platform/race_hints.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/runtime/platform/text.h"
#include "weft/sim/random.h"

#ifdef WEFT_TSAN
// A report must end the run that caused it, and a child must not linger as it exits.
extern "C" const char* __tsan_default_options() { return "halt_on_error=1:atexit_sleep_ms=0"; }
#endif

namespace weft::props {
namespace {

using namespace std::chrono_literals;
using sim::FailureKind;

constexpr std::chrono::milliseconds kPatience = 10s;
constexpr std::chrono::milliseconds kShortPatience = 100ms;
constexpr std::size_t kDeparturesPerStep = 4;
constexpr std::size_t kEventsPerStep = 4;
constexpr std::uint64_t kLargestStepLimit = 100'000'000;
constexpr std::uint64_t kRunsBetweenDiscards = 4096;

// Dead nodes free nothing, so past either of these a new child takes over.
constexpr std::size_t kMostAbandonedThreads = 4096;
constexpr std::size_t kMostGrowth = std::size_t{32} * 1024 * 1024;

constexpr std::string_view kLeak = "leak: memory was never freed";

// Sees every GoogleTest assertion, in whichever fiber.
class AssertionHook final : public testing::ScopedFakeTestPartResultReporter {
 public:
  explicit AssertionHook(std::function<void(const testing::TestPartResult&)> hook)
      : ScopedFakeTestPartResultReporter(INTERCEPT_ONLY_CURRENT_THREAD, nullptr),
        hook_(std::move(hook)) {}

  void ReportTestPartResult(const testing::TestPartResult& result) override { hook_(result); }

 private:
  std::function<void(const testing::TestPartResult&)> hook_;
};

std::string site_of(const testing::TestPartResult& result) {
  if (result.file_name() == nullptr) return {};
  return fmt::format("{}:{}", detail::without_folders(result.file_name()), result.line_number());
}

// It prints what it finds. Only ASan can tell, and it takes milliseconds.
bool has_leaked_memory() {
#ifdef WEFT_ASAN
  return __lsan_do_recoverable_leak_check() != 0;
#else
  return false;
#endif
}

std::string end_of(const std::string& output) {
  constexpr std::size_t kMostBytes = 16'384;
  return output.size() > kMostBytes ? "..." + output.substr(output.size() - kMostBytes) : output;
}

std::string describe_rapidcheck_result() try {
  throw;
} catch (const rc::detail::CaseResult& result) {
  return result.description;
} catch (...) {
  return {};
}

std::size_t room_for(const PropertyOptions& options, std::size_t per_step) {
  return per_step * (std::min(options.step_limit, kLargestStepLimit) + 1);
}

}  // namespace

struct Sandbox::Shared {
  enum class State : std::uint8_t { running, finished, failed, spoilt, leaky };

  State state;
  std::uint64_t attempt;
  std::uint64_t runs;
  std::uint64_t earlier_steps;
  bool has_checked;
  Seed seed;
  sim::Record record;
  std::size_t event_count;

  FailureKind kind;
  Text<256> site;
  Text<8192> message;

  double simulated_seconds;
  decltype(Coverage::faults) faults;
  Claims claims;
};

struct Sandbox::SharedEvent {
  std::uint64_t step;
  Clock::time_point time;
  std::uint64_t digest;
  bool is_internal;
  bool departs;
  bool is_fault;
  std::uint64_t cause;
  Text<32> node;
  Text<64> actor;
  Text<96> what;
  Text<48> site;
};

Sandbox::Sandbox(const PropertyOptions& options)
    : options_(options),
      header_(sizeof(Shared)),
      departures_(room_for(options, kDeparturesPerStep) * sizeof(sim::Departure)),
      events_(room_for(options, kEventsPerStep) * sizeof(SharedEvent)),
      shared_(header_.as<Shared>().front()) {
  shared_.record.departures = departures_.as<sim::Departure>();
}

Sandbox::Verdict Sandbox::run_batch(std::uint64_t first,
                                    const std::function<bool(std::uint64_t)>& attempt) {
  const auto progress = [this] {
    return std::atomic_ref(shared_.record.steps).load(std::memory_order_relaxed) +
           std::atomic_ref(shared_.earlier_steps).load(std::memory_order_relaxed) +
           std::atomic_ref(shared_.runs).load(std::memory_order_relaxed);
  };
  for (std::optional<std::string> leak;;) {
    shared_.state = Shared::State::running;
    ChildEnd end = run_in_child([&] { serve_batch(first, attempt); }, progress,
                                is_impatient ? kShortPatience : kPatience);
    Verdict verdict{.attempt = shared_.attempt, .output = end_of(condense_report(end.output))};
    if (shared_.state == Shared::State::spoilt) {
      first = shared_.attempt + 1;
      continue;
    }
    if (shared_.state == Shared::State::leaky) {  // Again, to find which run it was.
      looks_for_leaks_ = true;
      leak = std::move(verdict.output);
      continue;
    }
    if (shared_.state == Shared::State::failed) {
      verdict.failure = {shared_.kind, shared_.message.str(), shared_.site.str()};
    } else if (end.hung) {
      verdict.failure = {FailureKind::hang,
                         "the run hangs: it loops or blocks without calling Weft"};
    } else if (shared_.state == Shared::State::running) {
      const std::string summary = summarise_report(end.output);
      verdict.failure = {FailureKind::death,
                         "the process " + end.how + (summary.empty() ? "" : ": " + summary)};
    } else if (leak) {  // The search has not taken the same way again.
      verdict.failure = {FailureKind::leak, std::string(kLeak)};
      verdict.output = std::move(*leak);
    }
    return verdict;
  }
}

void Sandbox::serve_batch(std::uint64_t first, const std::function<bool(std::uint64_t)>& attempt) {
  detail::describe_foreign_exception = describe_rapidcheck_result;
  const AssertionHook hook([this](const testing::TestPartResult& result) {
    const detail::Unwatched unwatched;
    if (result.skipped()) is_discarded_ = true;
    if (result.failed() && !body_has_returned_) {
      fail(FailureKind::assertion, result.summary(), site_of(result));
    }
  });
  try {
    for (shared_.attempt = first; attempt(shared_.attempt); ++shared_.attempt) {
      if (left_fibers_behind_ || is_worn_out()) {
        shared_.state = Shared::State::spoilt;
        return;
      }
      if (shared_.runs % kRunsBetweenDiscards == 0 && !is_traced_) discard_output();
    }
  } catch (...) {
    fail(FailureKind::exception,
         "generating the arguments threw: " + detail::describe_current_exception(), {});
  }
  shared_.state = !looks_for_leaks_ && abandoned_threads_ == 0 && has_leaked_memory()
                      ? Shared::State::leaky
                      : Shared::State::finished;
}

bool Sandbox::is_worn_out() {
  if (abandoned_threads_ == 0) return false;
  if (first_size_ == 0) first_size_ = peak_resident_bytes();
  return abandoned_threads_ > kMostAbandonedThreads ||
         peak_resident_bytes() - first_size_ > kMostGrowth;
}

void Sandbox::execute(const Case& test, sim::Chooser& chooser, bool repeats) {
  ++shared_.runs;
  if (!repeats) [[likely]] {
    return run_once(test, chooser, nullptr);
  }
  sim::Trail trail;
  run_once(test, chooser, &trail);
  if (left_fibers_behind_) return;
  Steering steering(schedule());
  trail.is_followed = is_second_run_ = true;
  if (is_traced_) discard_output();
  run_once(test, steering, &trail);
  is_second_run_ = false;
}

void Sandbox::run_once(const Case& test, sim::Chooser& chooser, sim::Trail* trail) {
  shared_.earlier_steps += std::exchange(shared_.record.steps, 0);
  shared_.event_count = 0;
  const sim::Leftovers leftovers = sim::simulate(
      {chooser, *this, shared_.record, options_.grain, options_.step_limit, is_traced_,
       !options_.own_runtime, options_.faults, trail, options_.finds_races},
      [this, &test] { options_.own_runtime ? call_body(test) : run_on_fiber(test); });
  body_has_returned_ = false;
  abandoned_threads_ += leftovers.abandoned_threads;
  shared_.simulated_seconds += std::chrono::duration<double>(leftovers.simulated_time).count();
  for (const sim::Departure& each : shared_.record.departures.first(
           options_.faults.empty() ? 0 : shared_.record.departure_count)) {
    if (each.key.stream == sim::Stream::fault) ++shared_.faults.at(each.value - 1);
  }
  if (!std::exchange(is_discarded_, false)) shared_.has_checked = true;
  if (left_fibers_behind_) return;
  if (looks_for_leaks_ && abandoned_threads_ == 0 && has_leaked_memory()) {
    fail(FailureKind::leak, kLeak, {});
  }
  if (leftovers.open_descriptors != 0) {
    fail(FailureKind::leak,
         fmt::format("leak: {} socket(s) or file(s) were never closed", leftovers.open_descriptors),
         {});
  }
}

void Sandbox::call_body(const Case& test) {
  try {
    test.run();
  } catch (const rc::detail::CaseResult& result) {
    using Type = rc::detail::CaseResult::Type;
    if (result.type == Type::Discard) is_discarded_ = true;
    // It starts with "file:line:".
    const std::string_view text = result.description;
    const std::string_view place = text.substr(0, text.find(":\n"));
    if (result.type == Type::Failure && !body_has_returned_) {
      fail(FailureKind::assertion, text.substr(text.find('\n') + 1),
           detail::without_folders(place));
    }
  } catch (...) {
    fail(FailureKind::exception, "the property threw: " + detail::describe_current_exception(), {});
  }
}

void Sandbox::run_on_fiber(const Case& test) {
  Runtime runtime({.workers = options_.workers, .shutdown_grace = 50ms});
  const RunResult result = runtime.run(
      [&] {
        call_body(test);
        body_has_returned_ = true;
        runtime.stop();
      },
      {});
  if (!result) {
    fail(result.error().code == Error::deadlock ? FailureKind::deadlock : FailureKind::trap,
         result.error().message, {});
  }
  if (!body_has_returned_) {
    fail(FailureKind::trap, "the run ended before the property's body returned", {});
  }
  const RunResult ended = runtime.shutdown();
  if (!ended && ended.error().code == Error::deadlock) {
    fail(FailureKind::deadlock, ended.error().message, {});
  }
  // Servers that ignore the cancel are no failure. They would spoil the next run with whatever they
  // hold, so that one gets a new process.
  left_fibers_behind_ = !ended;
}

void Sandbox::on_failure(FailureKind kind, std::string_view message, Site site) {
  // What cancelled fibers throw on their way out is no part of the run.
  if (kind == FailureKind::exception_in_shutdown && body_has_returned_) return;
  fail(kind, message, detail::describe(site));
}

void Sandbox::fail(FailureKind kind, std::string_view message, std::string_view site) {
  const detail::Unwatched unwatched;
  if (is_second_run_ && kind != FailureKind::nondeterminism) {
    fail(FailureKind::nondeterminism,
         fmt::format("{}: only the second fails, at step {}:\n{}", sim::kNondeterminism,
                     shared_.record.steps, message),
         site);
  }
  if (is_debugged_) {
    fmt::print(stderr, "The run fails at step {}: {}: {}\n", shared_.record.steps, site, message);
    raise(SIGTRAP);
    std::_Exit(EXIT_FAILURE);
  }
  shared_.kind = kind;
  shared_.message.assign(message);
  shared_.site.assign(site);
  shared_.state = Shared::State::failed;
  exit_child();
}

void Sandbox::on_sometimes(bool holds, std::string_view claim, Site site) {
  shared_.claims.note(holds, claim, site);
}

void Sandbox::on_event(const sim::Event& event) {
  if (stop_at_ && event.step >= *stop_at_) {
    stop_at_.reset();
    fmt::print(stderr, "Stopped at step {}: {} {}\n", event.step, event.actor, event.what);
    raise(SIGTRAP);
  }
  const std::span<SharedEvent> events = events_.as<SharedEvent>();
  if (shared_.event_count == events.size()) return;
  SharedEvent& kept = events[shared_.event_count];
  kept.step = event.step;
  kept.time = event.time;
  kept.digest = event.digest;
  kept.is_internal = event.is_internal;
  kept.departs = event.departs;
  kept.is_fault = event.is_fault;
  kept.cause = event.cause;
  kept.node.assign(event.node);
  kept.actor.assign(event.actor);
  kept.what.assign(event.what);
  kept.site.assign(event.is_internal ? std::string() : detail::describe(event.site));
  ++shared_.event_count;
}

TracedRun Sandbox::trace(const rc::Shrinkable<Case>& test, sim::Chooser& chooser) {
  is_traced_ = true;
  shared_.event_count = shared_.record.departure_count = 0;
  Verdict verdict = run_batch(0, [&](std::uint64_t attempt) {
    return attempt == 0 && (execute(test.value(), chooser, true), true);
  });
  is_traced_ = false;
  TracedRun run{.failure = std::move(verdict.failure),
                .schedule = schedule(),
                .steps = shared_.record.steps,
                .output = std::move(verdict.output)};
  for (const SharedEvent& event : events_.as<SharedEvent>().first(shared_.event_count)) {
    run.events.push_back({event.step, event.time, event.digest, event.actor.str(), event.what.str(),
                          event.site.str(), event.is_internal, event.departs, event.node.str(),
                          event.is_fault});
    const std::size_t cause = event.cause - 1;
    if (cause < run.events.size() && run.events[cause].actor != run.events.back().actor)
      run.events.back().cause = cause;
  }
  return run;
}

void Sandbox::debug(const rc::Shrinkable<Case>& test, sim::Chooser& chooser, std::uint64_t step) {
  is_traced_ = is_debugged_ = true;
  stop_at_ = step;
  serve_batch(0, [&](std::uint64_t attempt) {
    return attempt == 0 && (execute(test.value(), chooser), true);
  });
  fmt::print(stderr, "The run ended at step {}. With WEFT_BREAK set, no test passes.\n",
             shared_.record.steps);
  std::_Exit(EXIT_FAILURE);
}

Schedule Sandbox::schedule() const {
  const auto made = shared_.record.departures.first(shared_.record.departure_count);
  return {made.begin(), made.end()};
}

Seed& Sandbox::seed() { return shared_.seed; }
std::uint64_t Sandbox::runs() const { return shared_.runs; }
std::uint64_t Sandbox::steps() const { return shared_.earlier_steps + shared_.record.steps; }
Coverage Sandbox::coverage() const {
  return {.runs = runs(),
          .steps = steps(),
          .simulated_seconds = shared_.simulated_seconds,
          .has_checked = shared_.has_checked,
          .faults = shared_.faults,
          .claims = shared_.claims.all()};
}

}  // namespace weft::props
