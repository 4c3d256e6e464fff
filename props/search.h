// Looking for a run that fails.
#pragma once

#include <chrono>
#include <optional>

#include "weft/props/sandbox.h"

namespace weft::props {

struct Budget {
  std::uint64_t seed = 0;
  std::uint64_t least_runs = 0;
  std::uint64_t most_runs = 0;
  // Between the least and the most runs, the search ends at this time.
  std::optional<std::chrono::steady_clock::time_point> end;
};

// The index of the run that failed, or else how many passed. The sandbox has the failing run's seed
// and schedule.
Sandbox::Verdict search(const Subject& subject, Sandbox& sandbox, const Budget& budget);

}  // namespace weft::props
