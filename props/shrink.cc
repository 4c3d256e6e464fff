#include "weft/props/shrink.h"

#include <algorithm>

#include "weft/props/explorer.h"
#include "weft/props/seeded_strategy.h"

namespace weft::props {
namespace {

constexpr std::uint64_t kMostRuns = 200'000;
constexpr std::uint64_t kMostSteps = 30'000'000;
constexpr std::uint64_t kRunsForPolish = 5000;  // Of the usual length.
constexpr unsigned kMostChildren = 3000;
constexpr unsigned kMostHangs = 40;
// A smaller argument usually needs another schedule.
constexpr std::uint64_t kFreshSchedules = 200;
constexpr std::size_t kShrinksAtOnce = 32;
constexpr int kRestarts = 24;

auto cost(const Schedule& schedule) {
  return std::pair(count_preemptions(schedule), schedule.size());
}

class Shrinker {
 public:
  Shrinker(Sandbox& sandbox, Counterexample found, const Seed& seed)
      : sandbox_(sandbox),
        best_(std::move(found)),
        seed_(seed),
        last_run_(sandbox.runs() + kMostRuns),
        last_step_(sandbox.steps() + kMostSteps) {}

  Counterexample run() && {
    // Arguments first, because smaller ones make every later run cheaper.
    for (bool is_smaller = true; is_smaller;) {
      while (shrink_arguments(false)) {
      }
      cut_departures();
      is_smaller = shrink_arguments(false) || shrink_arguments(true);
    }
    last_step_ = std::min(last_step_,
                          sandbox_.steps() + kRunsForPolish * sandbox_.steps() / sandbox_.runs());
    lower_preemptions();
    for (int i = 0; i < kRestarts && best_.schedule.size() > 1; ++i) restart();
    return std::move(best_);
  }

 private:
  bool has_budget() const {
    return sandbox_.runs() < last_run_ && sandbox_.steps() < last_step_ &&
           children_ < (best_.failure.kind == sim::FailureKind::hang ? kMostHangs : kMostChildren);
  }

  // The first of `count` attempts that fails in the same way. Its schedule becomes the best one.
  template <class Attempt>
  std::optional<std::uint64_t> first_to_fail(std::uint64_t count, Attempt attempt) {
    for (std::uint64_t next = 0; next < count && has_budget(); ++children_) {
      const Sandbox::Verdict verdict = sandbox_.run_batch(next, [&](std::uint64_t index) {
        return index < count && has_budget() && (attempt(index), true);
      });
      if (!verdict.failure) break;
      if (best_.failure.is_reproduced_by(*verdict.failure)) {
        ++children_;
        best_.schedule = sandbox_.schedule();
        best_.failure = *verdict.failure;
        return verdict.attempt;
      }
      next = verdict.attempt + 1;
    }
    return std::nullopt;
  }

  void execute(const Case& test, sim::Chooser& chooser) {
    sandbox_.execute(test, chooser, best_.failure.kind == sim::FailureKind::nondeterminism);
  }

  void steer(const Case& test, std::span<const sim::Departure> schedule) {
    Steering steering(schedule);
    execute(test, steering);
  }

  // In the child, where it may note how long runs are by now.
  void explore(const Case& test) {
    Seed fresh{sim::combine(seed_.value, sandbox_.runs()), 0, seed_.horizon, seed_.method,
               seed_.aim};
    // Half are aimed as the run that failed was.
    if (const unsigned turn = sandbox_.runs() % 6; turn < 3)
      fresh.method = static_cast<Method>(turn);
    SeededStrategy strategy(fresh);
    execute(test, strategy.get());
    seed_.horizon = strategy.decisions();
  }

  // Takes the first of rapidcheck's shrinks that fails, under our schedule or under fresh ones.
  bool shrink_arguments(bool with_fresh_schedules) {
    rc::Seq<rc::Shrinkable<Case>> shrinks = best_.arguments.shrinks();
    for (std::uint32_t passed = 0; has_budget(); passed += kShrinksAtOnce) {
      std::vector<rc::Shrinkable<Case>> batch;
      while (batch.size() < kShrinksAtOnce) {
        auto next = shrinks.next();
        if (!next) break;
        batch.push_back(std::move(*next));
      }
      if (batch.empty()) break;
      const std::uint64_t tries = with_fresh_schedules ? kFreshSchedules : 1;
      std::optional<std::pair<std::uint64_t, Case>> cached;
      const auto failed = first_to_fail(batch.size() * tries, [&](std::uint64_t index) {
        if (!cached || cached->first != index / tries) {
          cached.emplace(index / tries, batch[index / tries].value());
        }
        with_fresh_schedules ? explore(cached->second) : steer(cached->second, best_.schedule);
      });
      if (!failed) continue;
      best_.arguments = batch[*failed / tries];
      best_.path.push_back(passed + *failed / tries);
      return true;
    }
    return false;
  }

  // Drops chunks of departures, halving their size down to one.
  void cut_departures() {
    const Case test = best_.arguments.value();
    for (std::size_t before = -1; best_.schedule.size() < before;) {
      before = best_.schedule.size();
      for (std::size_t chunk = before; chunk > 0; chunk /= 2) cut_chunks(test, chunk);
    }
  }

  // From the end, so that what has not been tried yet keeps its place and its meaning.
  void cut_chunks(const Case& test, std::size_t chunk) {
    for (std::size_t end = best_.schedule.size(); end > 0;) {
      const auto start_of = [&](std::uint64_t index) {
        return end - std::min(end, (index + 1) * chunk);
      };
      const auto failed = first_to_fail((end + chunk - 1) / chunk, [&](std::uint64_t index) {
        Schedule kept(best_.schedule.data(), best_.schedule.data() + start_of(index));
        kept.insert(kept.end(), best_.schedule.data() + (end - index * chunk),
                    best_.schedule.data() + best_.schedule.size());
        steer(test, kept);
      });
      if (!failed) return;
      end = std::min(start_of(*failed), best_.schedule.size());
    }
  }

  // Cutting can get stuck in a local minimum, so try it from another failing schedule.
  void restart() {
    constexpr std::uint64_t kTries = 5 * kFreshSchedules;
    Counterexample before = best_;
    const Case test = best_.arguments.value();
    if (first_to_fail(kTries, [&](std::uint64_t /*index*/) { explore(test); })) cut_departures();
    if (cost(before.schedule) <= cost(best_.schedule)) best_ = std::move(before);
  }

  // Where runs are short, an exhaustive search can tell whether fewer would do.
  void lower_preemptions() {
    constexpr std::uint64_t kTries = 2000;
    const Case test = best_.arguments.value();
    for (unsigned bound = 0; bound + 1 < count_preemptions(best_.schedule) && has_budget();
         ++bound) {
      Counterexample before = best_;
      Explorer explorer({.preemptions = bound}, sandbox_.options().step_limit);
      const auto attempt = [&](std::uint64_t /*index*/) {
        if (explorer.next_path()) execute(test, explorer);
      };
      if (first_to_fail(kTries, attempt)) cut_departures();
      if (cost(before.schedule) <= cost(best_.schedule)) best_ = std::move(before);
      if (!explorer.has_finished()) return;
    }
  }

  Sandbox& sandbox_;
  Counterexample best_;
  Seed seed_;
  std::uint64_t last_run_;
  std::uint64_t last_step_;
  unsigned children_ = 0;
};

}  // namespace

Counterexample shrink(Sandbox& sandbox, Counterexample found, const Seed& seed) {
  return Shrinker(sandbox, std::move(found), seed).run();
}

}  // namespace weft::props
