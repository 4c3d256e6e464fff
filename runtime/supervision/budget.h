#pragma once

#include <deque>
#include <optional>

#include "weft/runtime/supervision/spec.h"

namespace weft::detail {

// A supervisor's restarts, over a sliding window.
class RestartBudget {
 public:
  explicit RestartBudget(const SupervisorSpec& spec) : spec_(spec) {}

  // Counts one, and returns how long it has to wait. Empty if it is one too many.
  std::optional<Clock::duration> spend(Clock::time_point now) {
    while (!times_.empty() && now - times_.front() >= spec_.window) times_.pop_front();
    const std::size_t earlier = times_.size();
    if (earlier >= spec_.max_restarts) return std::nullopt;
    times_.push_back(now);
    const auto doublings = std::min<std::size_t>(earlier, 62);
    const bool is_capped = spec_.backoff.count() > spec_.max_backoff.count() >> doublings;
    return is_capped ? spec_.max_backoff : Clock::duration(spec_.backoff.count() << doublings);
  }

 private:
  const SupervisorSpec& spec_;
  std::deque<Clock::time_point> times_;
};

}  // namespace weft::detail
