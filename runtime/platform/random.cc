#include "weft/runtime/platform/random.h"

#include "weft/runtime/platform/backend.h"
#include "weft/runtime/platform/trap.h"

namespace weft {

void random_bytes(WritableBytes into) { detail::backend().fill_randomly(into); }

std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  random_bytes(std::as_writable_bytes(std::span(&bits, 1)));
  return bits;
}

std::uint64_t random_below(std::uint64_t bound) {
  if (bound == 0) detail::trap("random_below() needs a bound above 0");
  // Without the lowest few values, every remainder is as common.
  const std::uint64_t uneven = (0 - bound) % bound;
  for (;;) {
    if (const std::uint64_t bits = random_bits(); bits >= uneven) return bits % bound;
  }
}

}  // namespace weft
