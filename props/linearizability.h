// What the check of a History finds.
#pragma once

#include <cstdint>
#include <string>

namespace weft {

inline constexpr std::uint64_t kMostLinearizationWork = 50'000'000;

struct Linearizability {
  enum class Verdict : std::uint8_t {
    holds,
    violated,
    undecided,  // The bound of work was reached first.
  };

  Verdict verdict = Verdict::holds;
  std::string explanation;  // Empty if it holds.
};

}  // namespace weft
