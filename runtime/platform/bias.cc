#include "weft/runtime/platform/bias.h"

#include <algorithm>

#include "weft/runtime/platform/spin.h"

namespace weft::detail {

Bias* Bias::acquire(Gate& gate) {
  const auto self = reinterpret_cast<std::uintptr_t>(&gate);
  for (SpinWait wait;;) {
    std::uintptr_t owner = owner_.load(std::memory_order_acquire);
    if (owner == self) return nullptr;
    if (owner == kLocked) {
      wait.pause();
    } else if (owner != kUnlocked) {
      revoke(gate, owner);
    } else if (owner_.compare_exchange(owner, kLocked, std::memory_order_acquire)) {
      break;
    }
  }
  const auto user = static_cast<std::uint32_t>(self / alignof(Gate));
  streak_ = std::exchange(last_user_, user) == user ? streak_ + 1 : 1;
  if (streak_ <= patience_) return this;
  owner_.store(self, std::memory_order_release);
  return nullptr;
}

void Bias::revoke(Gate& own, std::uintptr_t owner) {
  // A revocation costs about as much as this many locked uses. Doubling bounds the total.
  constexpr int kLeastPatience = 32;
  constexpr int kMostPatience = 4096;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  visit_from(own, *reinterpret_cast<Gate*>(owner), [&] {
    // Acquire: the bias may have gone and come back since we looked.
    if (owner_.load(std::memory_order_acquire) != owner) return;
    patience_ =
        static_cast<std::uint16_t>(std::clamp(2 * patience_, kLeastPatience, kMostPatience));
    streak_ = 0;
    owner_.store(kUnlocked, std::memory_order_release);
  });
}

}  // namespace weft::detail
