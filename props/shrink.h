// Making a failing run smaller, arguments and schedule together, while it fails in the same way.
#pragma once

#include <vector>

#include "weft/props/sandbox.h"

namespace weft::props {

struct Counterexample {
  rc::Shrinkable<Case> arguments;
  std::vector<std::uint32_t> path;  // Which of rapidcheck's shrinks led to them, at each turn.
  Schedule schedule;
  Failure failure;
};

// Its budget is counted in runs and steps, so the result is the same on every machine.
Counterexample shrink(Sandbox& sandbox, Counterexample found, const Seed& seed);

}  // namespace weft::props
