// A long search: one process for each core, each with seeds of its own.
#pragma once

#include <functional>
#include <vector>

#include "weft/props/search.h"

namespace weft::props {

// Failures that have one cause.
struct Group {
  Failure failure;
  Seed seed;  // Of the first.
  std::uint64_t count;
};

struct Harvest {
  std::vector<Group> groups;  // The most common first.
  Coverage coverage;
};

// It tells of its progress now and then.
Harvest run_campaign(const Subject& subject, const Budget& budget,
                     const std::function<void(const std::string&)>& tell);

}  // namespace weft::props
