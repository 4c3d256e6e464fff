#include "weft/props/search.h"

#include "weft/props/survey.h"

namespace weft::props {
namespace {

constexpr std::uint32_t kFirstHorizon = 16;
// So often, a run is made twice, to see that it repeats.
constexpr std::uint64_t kRepeatEvery = 32;

// Sizes climb again and again, so that small arguments, whose schedules are few, stay common.
std::uint32_t size_of(std::uint64_t run) {
  constexpr std::uint32_t kSizes = rc::kNominalSize + 1;
  const std::uint32_t climb = run % kSizes;
  return run / kSizes % 2 == 0 ? climb * climb / rc::kNominalSize : climb;
}

bool is_spent(const Budget& budget, std::uint64_t run) {
  if (run >= budget.most_runs) return true;
  return run >= budget.least_runs && budget.end && std::chrono::steady_clock::now() >= *budget.end;
}

}  // namespace

// From rapidcheck's generator. Any run's can be had without all before it.
void SeedSource::fill(std::uint64_t run, Seed& seed) {
  constexpr std::uint64_t kBlock = 256;
  if (run != next_run_ || run % kBlock == 0) {
    random_ = rc::Random({search_seed_, run / kBlock, 0, 0});
    for (std::uint64_t skipped = 0; skipped < run % kBlock; ++skipped) random_.next();
  }
  next_run_ = run + 1;
  seed.value = random_.next();
  seed.size = size_of(run);
}

Sandbox::Verdict Search::run_from(std::uint64_t first) {
  SeedSource seeds(budget_.seed);
  Survey survey(guide_);
  Seed& seed = sandbox.seed();
  return sandbox.run_batch(first, [&](std::uint64_t run) {
    if (is_spent(budget_, run)) return false;
    if (run == 0) guide_.forget(kFirstHorizon);
    seeds.fill(run, seed);
    const bool is_surveyed = guide_.plan(run, seed, budget_.only_method);
    SeededStrategy strategy(seed);
    if (is_surveyed) survey.begin(seed, strategy);
    sim::Chooser& chooser = is_surveyed ? survey : strategy.get();
    const bool repeats = run % kRepeatEvery == kRepeatEvery / 4;
    if (subject_.cases) {
      sandbox.execute(generate(subject_, seed).value(), chooser, repeats);
    } else {
      sandbox.execute(subject_.only_case, chooser, repeats);
    }
    if (is_surveyed) survey.end();
    if (seed.forks.size() == 0) guide_.note_length(strategy.decisions());
    return true;
  });
}

Coverage Search::coverage() const {
  Coverage coverage = sandbox.coverage();
  coverage.races = guide_.races();
  coverage.states = guide_.states();
  return coverage;
}

}  // namespace weft::props
