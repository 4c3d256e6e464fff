#include "weft/runtime/fiber/fiber.h"

namespace weft {

using namespace detail;

WaitText detail::describe_join(const void* fiber) {
  return {"to join ", static_cast<const FiberRecord*>(fiber)};
}

std::string detail::name_of(FiberRecord& fiber) {
  const Section section;
  const Hold hold(section.thread(), fiber.bias);
  return fiber.has_ended() ? "" : std::string(fiber.label().text());
}

Fiber<> current_fiber() {
  auto* self = static_cast<FiberRecord*>(this_thread().fiber);
  // It has ended if it is destroying a result that nobody wants.
  if (self == nullptr || self->has_ended()) return {};
  add_reference(*self);
  return Fiber<>(*self);
}

std::unexpected<std::error_code> detail::collect_failure(FiberRecord& fiber) {
  if (fiber.state == FiberRecord::State::discarded) return failure(Error::cancelled);
  auto& thrown = ResultSlot<KeptThrown>::in(fiber);
  thrown.collected.store(true, std::memory_order_relaxed);
  std::rethrow_exception(thrown.exception);
}

}  // namespace weft
