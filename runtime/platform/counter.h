#pragma once

#include <atomic>
#include <cstdint>

namespace weft::detail {

// A statistic that one thread writes and any may read. Relaxed: it orders nothing.
class Counter {
 public:
  [[gnu::always_inline]] std::uint64_t read() const {
    return value_.load(std::memory_order_relaxed);
  }

  // Returns the new value.
  [[gnu::always_inline]] std::uint64_t add(std::int64_t amount = 1) {
    const std::uint64_t sum = read() + amount;
    value_.store(sum, std::memory_order_relaxed);
    return sum;
  }

 private:
  std::atomic<std::uint64_t> value_ = 0;
};

}  // namespace weft::detail
