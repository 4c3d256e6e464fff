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
  gate.shared_uses.add();
  const auto user = static_cast<std::uint32_t>(self / alignof(Gate));
  streak_ = std::exchange(last_user_, user) == user ? streak_ + 1 : 1;
  // Directed workers share one gate, so only the lock can show TSan what orders them.
  if (streak_ <= patience_ || (kHasTsan && is_directed())) return this;
  owner_.store(self, std::memory_order_release);
  return nullptr;
}

void Bias::revoke(Gate& own, std::uintptr_t owner) {
  // A revocation costs as much as this many locked uses: the most, if it needs the heavy fence.
  constexpr int kLeastPatience = 32;
  constexpr int kMostPatience = 256;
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

bool Bias::seize_all(Gate& inside, std::span<Bias* const> all) {
  const auto self = reinterpret_cast<std::uintptr_t>(&inside);
  // Every visit comes first: whoever we visit may be waiting for one of these locks.
  for (const Bias* bias : all) {
    const std::uintptr_t owner = bias->owner_.load(std::memory_order_acquire);
    if (owner == self || owner == kLocked || owner == kUnlocked) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    visit_from(inside, *reinterpret_cast<Gate*>(owner), [&] {
      for (Bias* each : all) {
        std::uintptr_t expected = owner;
        each->owner_.compare_exchange(expected, kUnlocked, std::memory_order_acq_rel);
      }
    });
  }
  const auto refused = std::ranges::find_if_not(all, [self](Bias* bias) {
    std::uintptr_t owner = bias->owner_.load(std::memory_order_relaxed);
    return (owner == self || owner == kUnlocked) &&
           bias->owner_.compare_exchange(owner, kLocked, std::memory_order_acquire);
  });
  if (refused == all.end()) return true;
  for (Bias* taken : std::span(all.begin(), refused)) {
    taken->owner_.store(kUnlocked, std::memory_order_release);
  }
  return false;
}

}  // namespace weft::detail
