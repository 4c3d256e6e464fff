#pragma once

#include <cstdint>

#include "weft/runtime/platform/atomic.h"
#include "weft/runtime/platform/clock.h"

namespace weft::detail {

// How far a runtime is on its way out. It only moves forward, and any thread may call it.
//
// A drain *expires* at its deadline, or sooner if nothing else can happen; a shutdown *closes*.
// Either cancels every task, and gives them a grace in which to return.
class WindDown {
 public:
  explicit WindDown(Clock::duration grace) : grace_(grace) {}

  [[gnu::always_inline]] bool has_begun() const { return has(kDraining | kCancelling); }
  [[gnu::always_inline]] bool is_draining() const { return has(kDraining); }
  [[gnu::always_inline]] bool has_expired() const { return has(kExpired); }
  [[gnu::always_inline]] bool is_closing() const { return has(kClosing); }
  [[gnu::always_inline]] bool is_cancelling() const { return has(kCancelling); }

  // The end of the drain or of the grace. Unlike a timer, it does not keep a run going.
  [[gnu::always_inline]] Deadline alarm() const {
    if (!has_begun()) [[likely]] {
      return {};
    }
    return (is_cancelling() ? grace_end_ : drain_end_).load();
  }
  [[gnu::always_inline]] bool is_alarm_due() const {
    return has_begun() && Clock::now() >= alarm().time();
  }

  // The earliest deadline counts.
  void drain(Deadline deadline) {
    Clock::time_point seen = drain_end_.load();
    while (deadline.time() < seen && !drain_end_.compare_exchange(seen, deadline.time())) {
    }
    flags_.fetch_or(kDraining);
  }

  // These return false if it has been done.
  bool expire() { return start_grace(kExpired); }
  bool close() { return start_grace(kClosing); }

 private:
  static constexpr std::uint8_t kDraining = 1;
  static constexpr std::uint8_t kExpired = 2;
  static constexpr std::uint8_t kClosing = 4;
  static constexpr std::uint8_t kCancelling = kExpired | kClosing;

  // Acquire: the time that was stored before the flag.
  [[gnu::always_inline]] bool has(std::uint8_t flags) const {
    return (flags_.load(std::memory_order_acquire) & flags) != 0;
  }

  bool start_grace(std::uint8_t flag) {
    if (has(flag)) return false;
    grace_end_.store(Deadline(grace_).time());
    return (flags_.fetch_or(flag) & flag) == 0;
  }

  InternalAtomic<std::uint8_t> flags_;
  InternalAtomic<Clock::time_point> drain_end_{Clock::time_point::max()};
  InternalAtomic<Clock::time_point> grace_end_{Clock::time_point::max()};
  Clock::duration grace_;
};

}  // namespace weft::detail
