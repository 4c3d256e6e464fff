// Guarded stacks, recycled through each thread's cache.
#pragma once

#include <cstddef>

#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/pages.h"
#include "weft/runtime/platform/recycler.h"

namespace weft::detail {

inline constexpr std::size_t kDefaultStackSize = std::size_t{256} * 1024;
inline constexpr std::size_t kDefaultGuardSize = std::size_t{64} * 1024;
inline constexpr std::size_t kLeastStackSize = std::size_t{16} * 1024;
inline constexpr std::size_t kMostStackSize = std::size_t{1} << 30U;

class StackPool;

// Lies at the top of the stack that it describes. All from `bottom` up to it is free for use.
struct alignas(16) Stack : Recyclable {
  std::byte* bottom;
  StackPool* pool;

  std::byte* top() { return reinterpret_cast<std::byte*>(this); }
};

// All the stacks of one size. Pools are never destroyed, and any thread may use one.
class StackPool {
 public:
  // Sizes are rounded up to pages.
  static StackPool& of(std::size_t stack_size, std::size_t guard_size);

  [[gnu::always_inline]] Result<Stack*> take(ThreadCaches& caches) {
    if (Recyclable* cached = cache_in(caches).take(warm_)) [[likely]] {
      return static_cast<Stack*>(cached);
    }
    return take_cold();
  }

  // The caller may still be running on `stack`, if it leaves before it uses `caches` again.
  [[gnu::always_inline]] static void give_back(ThreadCaches& caches, Stack& stack) {
    stack.pool->cache_in(caches).put(stack, stack.pool->warm_);
  }

  Depot& depot() { return warm_; }
  std::size_t stack_size() const { return stack_size_; }
  std::size_t guard_size() const { return guard_size_; }

 private:
  struct Cold;

  StackPool(std::size_t stack_size, std::size_t guard_size);

  // A thread caches stacks of one size at a time.
  [[gnu::always_inline]] Recycler& cache_in(ThreadCaches& caches) {
    if (caches.stack_depot != &warm_) [[unlikely]] {
      const Unwatched unwatched;
      caches.stacks.flush();
      caches.stack_depot = &warm_;
    }
    return caches.stacks;
  }

  Result<Stack*> take_cold();
  static void cool(Batch batch);

  Depot warm_;  // Stacks whose pages may be resident.
  std::size_t stack_size_;
  std::size_t guard_size_;
  Cold* cold_;
};

}  // namespace weft::detail
