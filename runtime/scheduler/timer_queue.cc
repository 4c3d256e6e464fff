#include "weft/runtime/scheduler/timer_queue.h"

#include <utility>

namespace weft::detail {

Timer* TimerQueue::take_due(Clock::time_point now) {
  while (!empty()) {
    const int bucket = std::countr_zero(occupied_);
    if (earliest_[bucket] > ticks(now)) break;
    Timer* timer = buckets_[bucket];
    if (timer->deadline == earliest_[bucket] && (bucket == 0 || timer->later == nullptr)) {
      cancel(*timer);
      base_ = timer->deadline;
      return timer;
    }
    // The new base shares its higher bits with the old, so no other bucket changes.
    base_ = earliest_[bucket];
    occupied_ &= occupied_ - 1;
    while (timer != nullptr) insert(*std::exchange(timer, timer->later));
  }
  return nullptr;
}

}  // namespace weft::detail
