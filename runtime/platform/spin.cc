#include "weft/runtime/platform/spin.h"

#include <thread>

namespace weft::detail {

void SpinWait::pause() {
  constexpr unsigned kPausesBeforeYield = 256;
  if (observe_barrier(hooks.observer, Action::spin, std::memory_order_relaxed, {})) return;
  if (++pauses_ % kPausesBeforeYield == 0) return std::this_thread::yield();
#ifdef __x86_64__
  asm volatile("pause");
#else
  asm volatile("yield");
#endif
}

}  // namespace weft::detail
