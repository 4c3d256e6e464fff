#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "weft/sim/simulation.h"

namespace weft {

// A search of every schedule, in place of a random sample.
struct Exhaustive {
  // Leaves out the runs with more. An early timer, a hiccup or a fault counts as one too.
  unsigned preemptions = std::numeric_limits<unsigned>::max();
  // Tries only one order of steps that cannot affect each other. That takes it on trust that tasks
  // share nothing but through Weft.
  bool reduces = true;
  // For each set of arguments. A search that needs more fails, and says so.
  std::uint64_t most_runs = 1'000'000;
};

struct PropertyOptions {
  // With 0 there is a free worker whenever a fiber needs one, until the program asks how many there
  // are. With 1, nothing preempts a fiber between calls that block.
  unsigned workers = 0;
  // In an exhaustive search, how many sets of arguments.
  std::uint64_t runs = 1000;
  // The kinds of fault that the program must survive. Each run has its own mix of them.
  Faults faults;
  Grain grain = Grain::operations;
  // The body is then a plain thread, like main(), and makes its own Runtime. Otherwise it is a
  // fiber, and its return ends the run.
  bool own_runtime = false;
  // A run that takes more steps is a livelock.
  std::uint64_t step_limit = 1'000'000;
  std::optional<Exhaustive> exhaustive;
  // Under TSan, a data race between workers fails the run. Without this, the tasks of a test may
  // keep notes in plain memory with no lock.
  bool finds_races = true;
};

}  // namespace weft
