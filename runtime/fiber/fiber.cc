#include "weft/runtime/fiber/fiber.h"

namespace weft::detail {

std::string describe_join(const void* fiber) {
  return "to join " + static_cast<const FiberRecord*>(fiber)->name();
}

std::unexpected<std::error_code> collect_failure(FiberRecord& fiber) {
  if (fiber.state == FiberRecord::State::discarded) return failure(Error::cancelled);
  auto& thrown = ResultSlot<KeptThrown>::in(fiber);
  thrown.collected.store(true, std::memory_order_relaxed);
  std::rethrow_exception(thrown.exception);
}

}  // namespace weft::detail
