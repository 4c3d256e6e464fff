// What a few fibers do to one mechanism, and what interrupts them.
#pragma once

#include <cstdint>
#include <ostream>
#include <vector>

#include "weft/props/rapidcheck.h"

namespace weft::suites {

inline constexpr unsigned kRoles = 4;
inline constexpr std::size_t kMostParties = 5;
inline constexpr std::size_t kMostCalls = 4;

struct Party {
  unsigned role;  // Each model gives the roles their meaning.
  unsigned calls;
  unsigned patience;  // For each call, in microseconds. 0 is for ever.
  bool is_cancelled;
  bool is_pinned;  // Otherwise it may be stolen.
};

// What a thread outside the pool does to the runtime.
enum class Upset : std::uint8_t { none, stop, drain, shutdown };

struct Plot {
  std::vector<Party> parties;
  unsigned size;  // From 0 to 2: a capacity, a count of permits, or the like.
  unsigned workers;
  Upset upset;
  unsigned delay;  // How many calls begin before the upset, at most.
};

std::ostream& operator<<(std::ostream& out, const Plot& plot);

}  // namespace weft::suites

template <>
struct rc::Arbitrary<weft::suites::Plot> {
  static Gen<weft::suites::Plot> arbitrary();
};
