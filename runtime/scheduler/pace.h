// How many slices fibers may take in a row before the worker's loop looks for I/O, timers and mail.
// Many short ones spread the cost of looking, but behind as many long ones a reply would wait.
#pragma once

#include <algorithm>
#include <utility>

#include "weft/runtime/platform/clock.h"

namespace weft::detail {

class Pace {
 public:
  // Returns the slices for this tick. Only a worker that is busy reads the clock.
  unsigned begin_tick() {
    if (is_busy_) start_ = Clock::now();
    return slices_;
  }

  void end_tick(bool has_used_all) {
    if (std::exchange(is_busy_, has_used_all) && has_used_all) adjust(Clock::now() - start_);
  }

 private:
  static constexpr unsigned kMostSlices = 128;
  static constexpr Clock::duration kLongestTick = std::chrono::microseconds(50);

  void adjust(Clock::duration taken) {
    const auto fitting =
        taken > kLongestTick ? kLongestTick * slices_ / taken : 2 * Clock::rep{slices_};
    slices_ = static_cast<unsigned>(std::clamp<Clock::rep>(fitting, 1, kMostSlices));
  }

  unsigned slices_ = kMostSlices;
  bool is_busy_ = false;
  Clock::time_point start_;
};

}  // namespace weft::detail
