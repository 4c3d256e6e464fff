// Where each event of a run is drawn, and where its arrow comes from.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "weft/props/run.h"

namespace weft::props {

struct Lane {
  std::size_t node;
  std::string actor;
  std::string task;  // The actor without its node's name.
};

struct Lanes {
  std::vector<std::string> nodes;     // The world, and then in order of appearance.
  std::vector<Lane> all;              // By node, and then in order of appearance.
  std::vector<std::size_t> of_event;  // Indices into `all`.
};

Lanes assign_lanes(const std::vector<TracedEvent>& events);

// Nothing, unless it is an earlier event.
std::optional<std::size_t> cause_of(const std::vector<TracedEvent>& events, std::size_t index);

}  // namespace weft::props
