// Timers in exact order, with constant-time arming and cancelling and no allocation.
//
// It is a radix heap. A timer lies in the bucket of the highest bit in which its deadline differs
// from `base_`, and moves to lower buckets only when its own comes due.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "weft/runtime/platform/clock.h"

namespace weft::detail {

// A value, so that it can be called after the timer that held it has gone.
struct Callback {
  void (*function)(void* target, std::uint64_t argument);
  void* target;
  std::uint64_t argument;

  void operator()() const { function(target, argument); }
};

struct Timer {
  bool is_armed() const { return link != nullptr; }

  Callback callback{};
  std::uint64_t deadline = 0;
  Timer* later = nullptr;
  Timer** link = nullptr;  // What points at this timer.
};

// Its user does the locking.
class TimerQueue {
 public:
  // Leaves the buckets unwritten: a simulated run makes several queues.
  TimerQueue() {}  // NOLINT(modernize-use-equals-default)

  bool empty() const { return occupied_ == 0; }

  // No later than the first deadline, and earlier only if a timer has been cancelled.
  Deadline next_deadline() const {
    if (empty()) return {};
    return Clock::time_point(Clock::duration(earliest_[std::countr_zero(occupied_)]));
  }

  void arm(Timer& timer, Clock::time_point deadline) {
    timer.deadline = std::max(ticks(deadline), base_);
    insert(timer);
  }

  // Does nothing unless the timer is armed.
  void cancel(Timer& timer) {
    if (!timer.is_armed()) return;
    *timer.link = timer.later;
    if (timer.later != nullptr) timer.later->link = timer.link;
    timer.link = nullptr;
    const unsigned bucket = bucket_of(timer);
    if (buckets_[bucket] == nullptr) occupied_ &= ~(std::uint64_t{1} << bucket);
  }

  // Removes the first timer if it is due.
  Timer* take_due(Clock::time_point now);

 private:
  static std::uint64_t ticks(Clock::time_point time) {
    return static_cast<std::uint64_t>(std::max<Clock::rep>(time.time_since_epoch().count(), 0));
  }

  unsigned bucket_of(const Timer& timer) const { return std::bit_width(timer.deadline ^ base_); }

  void insert(Timer& timer) {
    const unsigned bucket = bucket_of(timer);
    const std::uint64_t bit = std::uint64_t{1} << bucket;
    if ((occupied_ & bit) == 0) {
      occupied_ |= bit;
      timer.later = nullptr;
      earliest_[bucket] = timer.deadline;
    } else {
      timer.later = buckets_[bucket];
      timer.later->link = &timer.later;
      earliest_[bucket] = std::min(earliest_[bucket], timer.deadline);
    }
    timer.link = &buckets_[bucket];
    buckets_[bucket] = &timer;
  }

  std::uint64_t occupied_ = 0;  // A bit for each bucket. The others' entries mean nothing.
  std::uint64_t base_ = 0;      // No deadline is earlier.
  std::array<Timer*, 64> buckets_;
  std::array<std::uint64_t, 64> earliest_;
};

}  // namespace weft::detail
