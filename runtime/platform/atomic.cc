#include "weft/runtime/platform/atomic.h"

namespace weft::detail {

std::uint64_t observe_access(Observer& observer, void* object, std::uint32_t shape,
                             std::uint64_t operand, std::uint64_t expected, Site site) {
  return observer.access({.object = object,
                          .size = static_cast<std::uint8_t>(shape >> 16U),
                          .is_internal = shape >> 24U != 0,
                          .action = static_cast<Action>(shape & 0xffU),
                          .order = static_cast<std::memory_order>(shape >> 8U & 0xffU),
                          .operand = operand,
                          .expected = expected,
                          .site = site});
}

}  // namespace weft::detail
