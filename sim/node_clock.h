#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/runtime/platform/clock.h"

namespace weft::sim {

// A node's two clocks, as functions of the world's time.
class NodeClock {
 public:
  static constexpr std::int64_t kMillion = 1'000'000;

  Clock::time_point read(Clock::time_point world_time) const {
    const Clock::duration passed = world_time - world_origin_;
    return origin_ + (rate_ == kMillion ? passed : scale(passed, rate_, kMillion, 0));
  }

  WallClock::time_point read_wall(Clock::time_point world_time) const {
    return wall_origin_ + (read(world_time) - origin_);
  }

  // The world's time at which read() first gives `time` or later.
  Clock::time_point when(Clock::time_point time) const {
    const Clock::duration left = std::max(time, origin_) - origin_;
    return world_origin_ + (rate_ == kMillion ? left : scale(left, kMillion, rate_, rate_ - 1));
  }

  // The monotonic clock starts again from `uptime`.
  void boot(Clock::time_point world_time, Clock::duration uptime) {
    rebase(world_time);
    origin_ = Clock::time_point(uptime);
  }

  void set_drift(Clock::time_point world_time, int parts_per_million) {
    rebase(world_time);
    rate_ = kMillion + parts_per_million;
  }

  void shift_wall(Clock::duration by) { wall_origin_ += by; }

 private:
  static constexpr WallClock::time_point kStart =
      std::chrono::sys_days(std::chrono::year(2030) / 1 / 1);

  static Clock::duration scale(Clock::duration time, std::int64_t times, std::int64_t over,
                               std::int64_t rounding) {
    const __int128 scaled = (static_cast<__int128>(time.count()) * times + rounding) / over;
    return Clock::duration(
        static_cast<std::int64_t>(std::min<__int128>(scaled, Clock::duration::max().count() / 2)));
  }

  void rebase(Clock::time_point world_time) {
    wall_origin_ = read_wall(world_time);
    origin_ = read(world_time);
    world_origin_ = world_time;
  }

  Clock::time_point world_origin_;
  Clock::time_point origin_;
  WallClock::time_point wall_origin_ = kStart;
  std::int64_t rate_ = kMillion;
};

}  // namespace weft::sim
