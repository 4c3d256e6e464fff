#pragma once

#include <atomic>
#include <cstddef>

namespace weft::detail {

// What a limited Context has left. Budgets form a chain, outwards, and an allocation is taken from
// all of them. Each call goes from `first` up to, but without, `end`. Relaxed: it guards no data.
struct Budget {
  // Takes from all or none.
  [[gnu::always_inline]] static bool take(Budget* first, const Budget* end, std::size_t size) {
    for (Budget* each = first; each != end; each = each->outer) {
      if (!each->take(size)) [[unlikely]] {
        return give(first, each, size), false;
      }
    }
    return true;
  }

  static void give(Budget* first, const Budget* end, std::size_t size) {
    for (Budget* each = first; each != end; each = each->outer) {
      if (each->is_shared) {
        each->left.fetch_add(size, std::memory_order_relaxed);
      } else {
        each->left.store(each->left.load(std::memory_order_relaxed) + size,
                         std::memory_order_relaxed);
      }
    }
  }

  // The first that is in both chains, or null.
  static const Budget* common(const Budget* one, const Budget* other) {
    for (const Budget *a = one, *b = other;; a = a ? a->outer : other, b = b ? b->outer : one) {
      if (a == b) return a;
    }
  }

  [[gnu::always_inline]] bool take(std::size_t size) {
    for (std::size_t seen = left.load(std::memory_order_relaxed); seen >= size;) {
      if (!is_shared) [[likely]] {
        return left.store(seen - size, std::memory_order_relaxed), true;
      }
      if (left.compare_exchange_weak(seen, seen - size, std::memory_order_relaxed)) return true;
    }
    return false;
  }

  std::atomic<std::size_t> left = 0;
  Budget* outer = nullptr;
  bool is_shared = false;
};

}  // namespace weft::detail
