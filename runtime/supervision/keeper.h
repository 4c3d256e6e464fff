// Each running child has a fiber, its keeper, so that a supervisor sees every kind alike: it starts
// one by spawning that, stops it by a cancel, and learns its fate from what it returns.
#pragma once

#include "weft/runtime/supervision/spec.h"

namespace weft::detail {

struct Fate {
  Exit exit = Exit::stopped;
  std::string reason;
};

// Runs one life of a child, and calls `on_start` unless that fails to begin. For an isolate, the
// calling fiber must be pinned to its shard.
Fate keep(const Child& child, const std::function<void()>& on_start);

}  // namespace weft::detail
