#include "weft/runtime/platform/gate.h"

#include "weft/runtime/platform/backend.h"
#include "weft/runtime/platform/spin.h"
#include "weft/runtime/platform/trap.h"

namespace weft::detail {

constinit Gate Gate::tripwire(Visit::requested);

void heavy_fence() {
  if (observe_barrier(hooks.internal_observer, Action::heavy_fence, std::memory_order_seq_cst,
                      {})) {
    return;
  }
  backend().fence_all_threads();
}

void Gate::admit_visitors() {
  if (this == &tripwire) trap("moving or destroying a channel's item must not call Weft");
  do {
    leave();
    SpinWait wait;
    for (Visit seen{}; (seen = visit_.load(std::memory_order_acquire)) != Visit::none;
         wait.pause()) {
      if (seen == Visit::requested) {
        visit_.compare_exchange(seen, Visit::granted, std::memory_order_release);
      }
    }
    inside_.store(true, std::memory_order_relaxed);
    light_fence();
  } while (visit_.load(std::memory_order_acquire) != Visit::none);
}

void Gate::begin_visit() {
  // About what the heavy fence would cost.
  constexpr auto kPatience = std::chrono::microseconds(2);

  SpinWait wait;
  for (Visit seen = Visit::none; !visit_.compare_exchange(seen, Visit::requested);
       seen = Visit::none) {
    wait.pause();
  }
  const auto admitted = [this] {
    return away_.load() || visit_.load(std::memory_order_acquire) == Visit::granted;
  };
  if (admitted()) return;
  for (const auto end = Clock::now() + kPatience; Clock::now() < end; wait.pause()) {
    if (admitted()) return;
  }
  heavy_fence();
  while (inside_.load(std::memory_order_acquire)) wait.pause();
}

}  // namespace weft::detail
