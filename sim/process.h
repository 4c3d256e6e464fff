#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "weft/runtime/platform/node_local.h"
#include "weft/sim/queued_waiters.h"

namespace weft::sim {

class Machine;

// One life of a node's program: its threads, its descriptors, and what it has in place of globals.
struct Process : Team {
  // The newest first. Their destructors may build others.
  void destroy_locals() {
    const auto age = [](const auto& entry) {
      return entry.second.destroy != nullptr ? entry.second.serial : 0;
    };
    while (!locals.empty()) {
      auto& newest = *std::ranges::max_element(locals, {}, age);
      age(newest) != 0 ? newest.second.clear() : locals.clear();
    }
  }

  Machine* machine = nullptr;
  std::set<int> descriptors;
  QueuedWaiters waiters;
  std::map<const void*, detail::NodeCell> locals;
};

}  // namespace weft::sim
