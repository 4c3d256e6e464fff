#pragma once

#include <atomic>
#include <cstdint>

namespace weft::detail {

// One fiber's value of one FiberLocal.
struct LocalValue {
  virtual ~LocalValue() = default;

  std::uint64_t key = 0;
  LocalValue* older = nullptr;
};

// Names a FiberLocal. Its address would not do: a fiber's value may outlive it.
class LocalKey {
 public:
  // Relaxed: all that matters is that everyone gets the same number.
  std::uint64_t get() {
    static constinit std::atomic<std::uint64_t> last_given = 0;
    std::uint64_t number = number_.load(std::memory_order_relaxed);
    if (number != 0) [[likely]] {
      return number;
    }
    const std::uint64_t fresh = ++last_given;
    return number_.compare_exchange_strong(number, fresh) ? fresh : number;
  }

 private:
  std::atomic<std::uint64_t> number_ = 0;
};

}  // namespace weft::detail
