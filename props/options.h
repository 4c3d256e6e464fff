#pragma once

#include <cstdint>

#include "weft/sim/simulation.h"

namespace weft {

struct PropertyOptions {
  // With 0 there is a free worker whenever a fiber needs one, until the program asks how many there
  // are. With 1, nothing preempts a fiber between calls that block.
  unsigned workers = 0;
  std::uint64_t runs = 1000;
  // The kinds of fault that the program must survive. Each run has its own mix of them.
  Faults faults;
  Grain grain = Grain::operations;
  // The body is then a plain thread, like main(), and makes its own Runtime. Otherwise it is a
  // fiber, and its return ends the run.
  bool own_runtime = false;
  // A run that takes more steps is a livelock.
  std::uint64_t step_limit = 1'000'000;
};

}  // namespace weft
