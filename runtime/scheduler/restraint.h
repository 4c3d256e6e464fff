// Whether stealing pays. Fibers that are tiny, or do little but use one channel or mutex, run
// faster on one worker than on two, so a thief who got such fibers waits ever longer before it
// steals again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "weft/runtime/platform/clock.h"

namespace weft::detail {

// `shared_uses` is the count in the thief's gate.
class Restraint {
 public:
  bool holds_back(Clock::time_point now) const { return now < end_; }

  void note_theft(Clock::time_point now, std::uint64_t shared_uses) { theft_ = {now, shared_uses}; }

  // The thief has nothing left to run.
  void note_idleness(Clock::time_point now, std::uint64_t shared_uses) {
    if (!theft_) return;
    const auto shared = static_cast<Clock::rep>(shared_uses - theft_->shared_uses);
    const bool has_paid = now - theft_->time > kCostOfTheft + shared * kCostOfSharing;
    pause_ = has_paid ? pause_ / 8 : std::clamp(2 * pause_, kCostOfTheft, kLongestPause);
    end_ = has_paid ? now : now + pause_;
    theft_.reset();
  }

 private:
  // To both workers together.
  static constexpr Clock::duration kCostOfTheft = std::chrono::microseconds(16);
  static constexpr Clock::duration kCostOfSharing = std::chrono::nanoseconds(400);
  static constexpr Clock::duration kLongestPause = std::chrono::milliseconds(8);

  struct Theft {
    Clock::time_point time;
    std::uint64_t shared_uses;
  };

  std::optional<Theft> theft_;
  Clock::duration pause_{};
  Clock::time_point end_;
};

}  // namespace weft::detail
