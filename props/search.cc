#include "weft/props/search.h"

#include "weft/props/strategies.h"

namespace weft::props {
namespace {

constexpr std::uint32_t kFirstHorizon = 16;

// The seed of each run, from rapidcheck's generator. Any run's can be had without all before it.
class SeedSource {
 public:
  explicit SeedSource(std::uint64_t search_seed) : search_seed_(search_seed) {}

  std::uint64_t of(std::uint64_t run) {
    constexpr std::uint64_t kBlock = 256;
    if (run != next_run_ || run % kBlock == 0) {
      random_ = rc::Random({search_seed_, run / kBlock, 0, 0});
      for (std::uint64_t skipped = 0; skipped < run % kBlock; ++skipped) random_.next();
    }
    next_run_ = run + 1;
    return random_.next();
  }

 private:
  std::uint64_t search_seed_;
  std::uint64_t next_run_ = 0;
  rc::Random random_;
};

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

Sandbox::Verdict search(const Subject& subject, Sandbox& sandbox, const Budget& budget) {
  SeedSource seeds(budget.seed);
  Seed& seed = sandbox.seed();
  seed.horizon = kFirstHorizon;
  return sandbox.run_batch(0, [&](std::uint64_t run) {
    if (is_spent(budget, run)) return false;
    seed.value = seeds.of(run);
    seed.size = size_of(run);
    SeededStrategy strategy(seed);
    if (subject.cases) {
      sandbox.execute(generate(subject, seed).value(), strategy.get());
    } else {
      sandbox.execute(subject.only_case, strategy.get());
    }
    // Rounded up, so that it is never 0.
    seed.horizon = (3 * seed.horizon + strategy.get().decisions() + 3) / 4;
    return true;
  });
}

}  // namespace weft::props
