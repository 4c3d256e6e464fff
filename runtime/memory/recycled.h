#pragma once

#include <new>

#include "weft/runtime/platform/sanitizers.h"
#include "weft/runtime/platform/thread_state.h"

namespace weft::detail {

// Blocks of one size, kept for reuse in one of each thread's caches.
template <Recycler ThreadCaches::* kCache, std::size_t kSize, std::size_t kAlignment,
          std::size_t kMostSpares>
class Recycled {
 public:
  // Null if there is no memory.
  [[gnu::always_inline]] static void* take(ThreadCaches& caches) {
    void* spare = (caches.*kCache).take(depot);
    if (spare == nullptr) [[unlikely]] {
      return ::operator new(kSize, std::align_val_t(kAlignment), std::nothrow);
    }
    unpoison(spare, kSize);
    return spare;
  }

  [[gnu::always_inline]] static void give_back(ThreadCaches& caches, void* block) {
    auto* spare = new (block) Recyclable;
    poison(spare + 1, kSize - sizeof(Recyclable));
    (caches.*kCache).put(*spare, depot);
  }

 private:
  static void discard(Batch batch) {
    while (batch.first != nullptr) {
      ::operator delete(std::exchange(batch.first, batch.first->next_free),
                        std::align_val_t(kAlignment));
    }
  }

  static inline constinit Depot depot{kMostSpares, discard};
};

}  // namespace weft::detail
