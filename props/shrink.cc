#include "weft/props/shrink.h"

#include <algorithm>
#include <utility>

#include "weft/props/explorer.h"
#include "weft/props/remix.h"
#include "weft/props/seeded_strategy.h"
#include "weft/props/shortcut.h"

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
// With faults, more departures than this are no story.
constexpr std::size_t kFewDepartures = 8;

auto cost(const Schedule& schedule) {
  return std::pair(count_preemptions(schedule), schedule.size());
}

bool has_faults(const Schedule& schedule) {
  return std::ranges::any_of(schedule, [](const sim::Departure& departure) {
    return departure.key.stream == sim::Stream::fault ||
           departure.key.stream == sim::Stream::buggify;
  });
}

enum class Effort : bool { sample, all };

struct Shrink {
  std::uint32_t index;
  rc::Shrinkable<Case> arguments;
};

// rapidcheck offers to remove every stretch of a container, the longest first: thousands, for a
// hundred items. A sample has ever fewer of the later ones.
class Shrinks {
 public:
  Shrinks(const rc::Shrinkable<Case>& arguments, Effort effort)
      : rest_(arguments.shrinks()), effort_(effort) {}

  std::vector<Shrink> next(std::size_t most) {
    constexpr std::uint32_t kAllUpTo = 16;
    constexpr std::uint32_t kLastSampled = 20'000;
    std::vector<Shrink> batch;
    for (; batch.size() < most && (effort_ == Effort::all || index_ < kLastSampled); ++index_) {
      auto shrink = rest_.next();
      if (!shrink) break;
      if (effort_ == Effort::all || sim::scramble(index_) % (index_ + 1) < kAllUpTo)
        batch.push_back({index_, std::move(*shrink)});
    }
    return batch;
  }

 private:
  rc::Seq<rc::Shrinkable<Case>> rest_;
  Effort effort_;
  std::uint32_t index_ = 0;
};

class Shrinker {
 public:
  Shrinker(Sandbox& sandbox, Counterexample found, const Seed& seed)
      : sandbox_(sandbox),
        best_(std::move(found)),
        seed_(seed),
        last_run_(sandbox.runs() + kMostRuns),
        last_step_(sandbox.steps() + kMostSteps) {}

  Counterexample run() && {
    if (has_faults(best_.schedule) && seed_.horizon != 0) {
      with_share_of_budget(20, [this] { cut_streams(), cut_departures(); });
      calm_down();
      last_step_ = sandbox_.steps() + kMostSteps / 2;
    }
    cut(Effort::sample);
    do {
      cut(Effort::all);
    } while (shrink_arguments(Effort::all, kFreshSchedules));
    last_step_ = std::min(last_step_,
                          sandbox_.steps() + kRunsForPolish * sandbox_.steps() / sandbox_.runs());
    if (best_.schedule.size() > kFewDepartures) take_shortcut();
    lower_preemptions();
    for (int i = 0; i < kRestarts && best_.schedule.size() > 1; ++i) restart();
    return std::move(best_);
  }

 private:
  bool has_budget() const {
    return sandbox_.runs() < last_run_ && sandbox_.steps() < last_step_ &&
           children_ < (best_.failure.kind == sim::FailureKind::hang ? kMostHangs : kMostChildren);
  }

  template <class Work>
  void with_share_of_budget(unsigned one_in, Work work) {
    const std::uint64_t last_step =
        std::exchange(last_step_, std::min(last_step_, sandbox_.steps() + kMostSteps / one_in));
    work();
    last_step_ = last_step;
  }

  // Arguments first, because smaller ones make every later run cheaper.
  void cut(Effort effort) {
    cut_streams();
    do {
      while (shrink_arguments(effort)) {
      }
      cut_departures();
    } while (shrink_arguments(effort));
  }

  // Looks for the same failure in runs with fewer kinds of departure, and smaller arguments.
  void calm_down() {
    constexpr std::uint64_t kTries = 5000;
    while (best_.schedule.size() > kFewDepartures) {
      Counterexample before = best_;
      const std::uint64_t first = sim::combine(seed_.value, sandbox_.runs());
      const std::vector<Shrink> shrinks = Shrinks(best_.arguments, Effort::sample).next(SIZE_MAX);
      // Most tries keep the arguments, since a longer run has more chances.
      const auto shrink_for = [&](std::uint64_t index) {
        return index % 4 != 0 || shrinks.empty()
                   ? nullptr
                   : &shrinks[sim::combine(~first, index) % shrinks.size()];
      };
      const auto failed = first_to_fail(kTries, [&](std::uint64_t index) {
        const std::uint64_t chance = sim::combine(first, index);
        Mix mix = Mix::of(seed_, before.schedule, chance >> 32U);
        // Another mix may have an easier way to the same failure.
        if (index % 3 == 2) mix.seed = sim::scramble(chance);
        Remix remix(mix.thinned(chance), ~chance);
        const Shrink* shrink = shrink_for(index);
        execute((shrink != nullptr ? shrink->arguments : best_.arguments).value(), remix);
      });
      if (!failed) return;
      if (const Shrink* shrink = shrink_for(*failed)) adopt(*shrink);

      if (best_.schedule.size() < 4 * before.schedule.size()) {
        with_share_of_budget(20, [this] { cut_streams(), cut_departures(); });
      }
      if (before.schedule.size() <= best_.schedule.size()) best_ = std::move(before);
    }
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

  void adopt(const Shrink& shrink) {
    best_.arguments = shrink.arguments;
    best_.path.push_back(shrink.index);
  }

  // Takes the first of rapidcheck's shrinks that fails, under our schedule or under fresh ones.
  bool shrink_arguments(Effort effort, std::uint64_t fresh_schedules = 0) {
    Shrinks shrinks(best_.arguments, effort);
    for (std::vector<Shrink> batch;
         has_budget() && !(batch = shrinks.next(kShrinksAtOnce)).empty();) {
      const std::uint64_t tries = std::max<std::uint64_t>(fresh_schedules, 1);
      std::optional<std::pair<std::uint64_t, Case>> cached;
      const auto failed = first_to_fail(batch.size() * tries, [&](std::uint64_t index) {
        if (!cached || cached->first != index / tries) {
          cached.emplace(index / tries, batch[index / tries].arguments.value());
        }
        fresh_schedules != 0 ? explore(cached->second) : steer(cached->second, best_.schedule);
      });
      if (failed) return adopt(batch[*failed / tries]), true;
    }
    return false;
  }

  // Drops all departures of one kind at a time.
  void cut_streams() {
    const Case test = best_.arguments.value();
    for (unsigned stream = 0; stream < sim::kStreams && best_.schedule.size() > kFewDepartures;
         ++stream) {
      Schedule kept = best_.schedule;
      if (std::erase_if(kept, [&](const sim::Departure& each) {
            return each.key.stream == sim::Stream(stream);
          }) != 0)
        first_to_fail(1, [&](std::uint64_t /*index*/) { steer(test, kept); });
    }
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

  // When many tasks are held back for the sake of one that fails, none can be let go alone. So try
  // the usual schedule, with one switch to that task.
  void take_shortcut() {
    constexpr std::uint64_t kTries = 2000;
    const Case test = best_.arguments.value();
    const SharedMemory memory(sizeof(std::uint64_t));
    std::uint64_t& last_picked = memory.as<std::uint64_t>().front();
    first_to_fail(1, [&](std::uint64_t /*index*/) {
      Shortcut watcher(best_.schedule, last_picked);
      execute(test, watcher);
    });
    Counterexample before = best_;
    Schedule others = best_.schedule;
    std::erase_if(others, [](const sim::Departure& each) {
      return each.key.stream == sim::Stream::schedule;
    });
    const auto attempt = [&, culprit = last_picked](std::uint64_t index) {
      Shortcut shortcut(others, last_picked);
      shortcut.switch_to(culprit, index);
      execute(test, shortcut);
    };
    if (first_to_fail(kTries, attempt)) cut_departures();
    if (cost(before.schedule) <= cost(best_.schedule)) best_ = std::move(before);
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
