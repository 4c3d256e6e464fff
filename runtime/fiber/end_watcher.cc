#include "weft/runtime/fiber/end_watcher.h"

#include "weft/runtime/fiber/waiters.h"

namespace weft::detail {

bool start_watching(FiberRecord& fiber, EndWatcher& watcher) {
  const Section section;
  const Hold hold(section.thread(), fiber.bias);
  if (fiber.has_ended()) return false;
  enqueue(fiber.joiners, watcher, {});
  return true;
}

bool stop_watching(FiberRecord& fiber, EndWatcher& watcher) {
  const Section section;
  return withdraw(fiber.bias, fiber.joiners, watcher);
}

}  // namespace weft::detail
