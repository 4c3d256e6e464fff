// Looking for runs that fail, among a sample of them.
#pragma once

#include <chrono>
#include <optional>

#include "weft/props/guide.h"
#include "weft/props/sandbox.h"

namespace weft::props {

struct Budget {
  std::uint64_t seed = 0;
  std::uint64_t least_runs = 0;
  std::uint64_t most_runs = 0;
  // Between the least and the most runs, the search ends at this time.
  std::optional<std::chrono::steady_clock::time_point> end;
  // In place of the portfolio.
  std::optional<Method> only_method;
  // Above 0 it is a long search, in so many processes, which goes on past a failure.
  unsigned jobs = 0;
};

// The value and size, for the arguments and the strategy, of any run of a search.
class SeedSource {
 public:
  explicit SeedSource(std::uint64_t search_seed) : search_seed_(search_seed) {}
  void fill(std::uint64_t run, Seed& seed);

 private:
  std::uint64_t search_seed_;
  std::uint64_t next_run_ = 0;
  rc::Random random_;
};

class Search {
 public:
  Search(const Subject& subject, const Budget& budget)
      : sandbox(subject.options), subject_(subject), budget_(budget) {}

  // The index of the first run from `first` on that fails, or else where the budget ended. The
  // sandbox has the failing run's seed and schedule.
  Sandbox::Verdict run_from(std::uint64_t first);

  Coverage coverage() const;

  Sandbox sandbox;

 private:
  const Subject& subject_;
  Budget budget_;
  Guide guide_;
};

}  // namespace weft::props
