#pragma once

#include <algorithm>
#include <map>
#include <string_view>

#include "weft/runtime/platform/node_local.h"

namespace weft::sim {

// What a simulated process has in place of globals.
class Node {
 public:
  static constexpr std::string_view kName = "node";

  detail::NodeCell& cell(const void* variable) { return cells_[variable]; }

  // Destroys the values, the newest first. Their destructors may build others.
  void exit() {
    const auto age = [](const auto& entry) {
      return entry.second.destroy != nullptr ? entry.second.serial : 0;
    };
    while (!cells_.empty()) {
      auto& newest = *std::ranges::max_element(cells_, {}, age);
      age(newest) != 0 ? newest.second.clear() : cells_.clear();
    }
  }

 private:
  std::map<const void*, detail::NodeCell> cells_;
};

}  // namespace weft::sim
