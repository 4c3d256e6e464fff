// Names for what tasks share, by its address. A name does not depend on the schedule, or on where
// the object happens to lie.
#pragma once

#include <cstdint>
#include <vector>

#include "weft/sim/actor.h"

namespace weft::sim {

struct Object {
  std::uint64_t id = 0;
  std::uint32_t index = 0;   // From 1, in this run's order.
  std::uint32_t family = 0;  // The same for those that tasks of one kind make at the same point.
};

class Objects {
 public:
  void reset() {
    ++generation_;
    addresses_ = count_ = 0;
  }

  void add(const void* address, Actor& creator) {
    constexpr std::uint32_t kFamiliesOfAKind = 32;
    const std::uint32_t ordinal = creator.objects++;
    entry_for(address).object = {
        combine(~creator.id, ordinal), ++count_,
        static_cast<std::uint32_t>(combine(creator.kind, ordinal % kFamiliesOfAKind))};
  }

  // For one of the runtime's own. Whether it is made or reused depends on earlier runs.
  void forget(const void* address) { entry_for(address).object = {}; }

  // One that has no name yet, such as a global, is named as it is first used.
  const Object& find(const void* address) {
    Object& object = entry_for(address).object;
    if (object.index == 0) [[unlikely]] {
      ++count_;
      object = {scramble(count_), count_, 0};
    }
    return object;
  }

 private:
  struct Entry {
    const void* address;
    std::uint64_t generation;
    Object object;
  };

  // Open addressing. Entries of earlier runs count as free.
  Entry& entry_for(const void* address) {
    const std::size_t mask = entries_.size() - 1;
    for (std::size_t place = reinterpret_cast<std::uintptr_t>(address) * kGoldenRatio >> 40U;;
         ++place) {
      Entry& entry = entries_[place & mask];
      if (entry.generation == generation_ && entry.address == address) return entry;
      if (entry.generation == generation_) continue;
      if (2 * ++addresses_ > mask) return grow(), entry_for(address);
      return entry = {address, generation_, {}};
    }
  }

  [[gnu::noinline]] void grow() {
    addresses_ = 0;
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(4 * entries_.size()))) {
      if (entry.generation == generation_) entry_for(entry.address).object = entry.object;
    }
  }

  std::vector<Entry> entries_{64};
  std::uint64_t generation_ = 1;
  std::size_t addresses_ = 0;
  std::uint32_t count_ = 0;
};

}  // namespace weft::sim
