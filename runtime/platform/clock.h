#pragma once

#include <algorithm>
#include <chrono>

namespace weft {

// The monotonic clock: the kernel's in production, virtual under simulation.
struct Clock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  static time_point now() noexcept;
};

// The date and time. It can jump either way, and differs between machines: for timeouts, use Clock.
struct WallClock {
  using time_point = std::chrono::sys_time<std::chrono::nanoseconds>;

  static time_point now() noexcept;
};

// When a wait gives up: at a point of Clock, a duration from now, or by default never.
class Deadline {
 public:
  constexpr Deadline() = default;
  constexpr Deadline(Clock::time_point time) : time_(time) {}

  template <class Rep, class Period>
  Deadline(std::chrono::duration<Rep, Period> delay) {
    // Compared as doubles, so that `hours::max()` means never and does not overflow.
    using Seconds = std::chrono::duration<double>;
    if (Seconds(delay) >= Seconds(Clock::duration::max() / 2)) return;
    time_ = Clock::now() + std::chrono::ceil<Clock::duration>(std::max(delay, delay.zero()));
  }

  [[gnu::always_inline]] constexpr Clock::time_point time() const { return time_; }
  [[gnu::always_inline]] constexpr bool is_never() const {
    return time_ == Clock::time_point::max();
  }

 private:
  Clock::time_point time_ = Clock::time_point::max();
};

}  // namespace weft
