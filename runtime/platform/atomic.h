// Atomics that the simulator can see. In production each operation is the standard one after a
// predictable branch.
#pragma once

#include <array>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "weft/runtime/platform/observer.h"

namespace weft {
namespace detail {

// Out of line, so that a call site holds little more than its branch.
[[gnu::cold]] std::uint64_t observe_access(Observer& observer, void* object, std::uint32_t shape,
                                           std::uint64_t operand, std::uint64_t expected,
                                           Site site);

constexpr std::uint32_t access_shape(Action action, std::memory_order order, std::size_t size,
                                     bool is_internal) {
  return static_cast<std::uint32_t>(action) | static_cast<std::uint32_t>(order) << 8U |
         static_cast<std::uint32_t>(size) << 16U | static_cast<std::uint32_t>(is_internal) << 24U;
}

template <class T, Observer* Hooks::* kHook>
class BasicAtomic {
  static constexpr std::size_t kSize = sizeof(std::atomic<T>);
  static_assert(std::atomic<T>::is_always_lock_free && kSize <= sizeof(std::uint64_t) &&
                    std::has_unique_object_representations_v<T>,
                "weft::Atomic holds an integer, enum, pointer or padding-free struct of 1, 2, 4 or "
                "8 bytes");

  using Order = std::memory_order;
  static constexpr Order kSeqCst = std::memory_order_seq_cst;
  static constexpr bool kIsInteger = std::integral<T> && !std::same_as<T, bool>;

 public:
  constexpr BasicAtomic(T value = {}) noexcept : value_(value) {
    if (std::is_constant_evaluated()) return;
    if (observed()) [[unlikely]] {
      (hooks.*kHook)->object_created(this, kHook == &Hooks::observer ? "Atomic" : nullptr);
    }
  }
  BasicAtomic(const BasicAtomic&) = delete;
  BasicAtomic& operator=(const BasicAtomic&) = delete;
  ~BasicAtomic() = default;

  [[gnu::always_inline]] T load(Order order = kSeqCst, Site site = Site::current()) const {
    if (observed()) [[unlikely]] {
      return observe(Action::load, order, {}, {}, site);
    }
    // Not std::atomic's, which GCC will not inline where it takes the caller to be cold.
    alignas(kSize) std::array<std::byte, kSize> bytes;
    __atomic_load(&value_, reinterpret_cast<T*>(bytes.data()), static_cast<int>(order));
    return __builtin_bit_cast(T, bytes);
  }

  [[gnu::always_inline]] void store(T value, Order order = kSeqCst, Site site = Site::current()) {
    if (observed()) [[unlikely]] {
      return void(observe(Action::store, order, value, {}, site));
    }
    __atomic_store(&value_, &value, static_cast<int>(order));
  }

  T exchange(T value, Order order = kSeqCst, Site site = Site::current()) {
    if (observed()) [[unlikely]] {
      return observe(Action::exchange, order, value, {}, site);
    }
    return std::atomic_ref(value_).exchange(value, order);
  }

  // Never fails spuriously. On failure `expected` is the value found.
  bool compare_exchange(T& expected, T desired, Order order = kSeqCst,
                        Site site = Site::current()) {
    if (observed()) [[unlikely]] {
      const T wanted = expected;
      const T found = observe(Action::compare_exchange, order, desired, wanted, site);
      // After a success, `expected` may lie in what has just been given to another thread.
      if (to_bits(found) == to_bits(wanted)) return true;
      expected = found;
      return false;
    }
    return std::atomic_ref(value_).compare_exchange_strong(expected, desired, order);
  }

  T fetch_add(T amount, Order order = kSeqCst, Site site = Site::current())
    requires kIsInteger
  {
    if (observed()) [[unlikely]] {
      return observe(Action::fetch_add, order, amount, {}, site);
    }
    return std::atomic_ref(value_).fetch_add(amount, order);
  }

  T fetch_sub(T amount, Order order = kSeqCst, Site site = Site::current())
    requires kIsInteger
  {
    return fetch_add(static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(amount)), order, site);
  }

  T fetch_and(T mask, Order order = kSeqCst, Site site = Site::current())
    requires kIsInteger
  {
    if (observed()) [[unlikely]] {
      return observe(Action::fetch_and, order, mask, {}, site);
    }
    return std::atomic_ref(value_).fetch_and(mask, order);
  }

  T fetch_or(T mask, Order order = kSeqCst, Site site = Site::current())
    requires kIsInteger
  {
    if (observed()) [[unlikely]] {
      return observe(Action::fetch_or, order, mask, {}, site);
    }
    return std::atomic_ref(value_).fetch_or(mask, order);
  }

 private:
  [[gnu::always_inline]] static bool observed() {
    return is_simulator_linked && hooks.*kHook != nullptr;
  }

  static std::uint64_t to_bits(T value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const void*>(&value), kSize);
    return bits;
  }

  [[gnu::always_inline]] T observe(Action action, Order order, T operand, T expected,
                                   Site site) const {
    const std::uint64_t bits = observe_access(
        *(hooks.*kHook), &value_, access_shape(action, order, kSize, kHook != &Hooks::observer),
        to_bits(operand), to_bits(expected), site);
    std::memcpy(static_cast<void*>(&operand), &bits, kSize);
    return operand;
  }

  alignas(kSize) mutable T value_;
};

// For the runtime's own state: a schedule point only when its internals are under test.
template <class T>
using InternalAtomic = BasicAtomic<T, &Hooks::internal_observer>;

// Tells `observer`, if there is one, of an action that has no object.
[[gnu::always_inline]] inline bool observe_barrier(Observer* observer, Action action,
                                                   std::memory_order order, Site site) {
  if (observer == nullptr) [[likely]] {
    return false;
  }
  observe_access(*observer, nullptr, access_shape(action, order, 0, action != Action::fence), 0, 0,
                 site);
  return true;
}

}  // namespace detail

// Like std::atomic, but every operation is a schedule point under the harness. Any thread may use
// it.
template <class T>
using Atomic = detail::BasicAtomic<T, &detail::Hooks::observer>;

// Like std::atomic_thread_fence.
inline void fence(std::memory_order order = std::memory_order_seq_cst,
                  Site site = Site::current()) {
  detail::observe_barrier(detail::hooks.observer, detail::Action::fence, order, site);
  std::atomic_thread_fence(order);
}

}  // namespace weft
