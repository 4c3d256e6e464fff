#pragma once

#include <bitset>
#include <set>

#include "weft/tests/harness/find.h"

namespace weft::props {

// The digits that `body` returns, over a whole search.
inline std::set<unsigned> outcomes(const std::function<unsigned()>& body,
                                   PropertyOptions options = {}, std::uint64_t* runs = nullptr) {
  using Seen = std::bitset<10'000>;
  const SharedMemory memory(sizeof(Seen));
  Seen& seen = memory.as<Seen>().front();
  options.finds_races = false;  // Bodies note the order of their steps in plain memory.
  const Finding finding = find([&] { seen.set(body()); }, options);
  EXPECT_EQ(finding.report, "");
  if (runs != nullptr) *runs += finding.runs;
  std::set<unsigned> found;
  for (unsigned outcome = 0; outcome < seen.size(); ++outcome) {
    if (seen[outcome]) found.insert(outcome);
  }
  return found;
}

}  // namespace weft::props
