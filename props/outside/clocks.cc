// In a run, the C library's clocks are those of the calling node.
#include <sys/time.h>

#include <ctime>
#include <optional>

#include "weft/props/outside/caller.h"
#include "weft/props/outside/stand_in.h"
#include "weft/runtime/platform/backend.h"

namespace weft::props::outside {
namespace {

using std::chrono::floor;
using std::chrono::microseconds;
using std::chrono::nanoseconds;
using std::chrono::seconds;

// Nothing if the real clock is to answer.
std::optional<nanoseconds> read_simulated(clockid_t clock) {
  if (!is_confined()) return std::nullopt;
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
      return detail::backend().wall_time().time_since_epoch();
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME:
    case CLOCK_BOOTTIME_ALARM:
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
      return detail::backend().now().time_since_epoch();
    default:
      return std::nullopt;
  }
}

timespec to_timespec(nanoseconds time) {
  const seconds whole = floor<seconds>(time);
  return {whole.count(), (time - whole).count()};
}

}  // namespace

WEFT_STAND_IN(int, clock_gettime, (clockid_t clock, timespec* into)) {
  const auto now = read_simulated(clock);
  if (!now) return real_clock_gettime(clock, into);
  *into = to_timespec(*now);
  return 0;
}

WEFT_STAND_IN(int, timespec_get, (timespec * into, int base)) {
  const auto now = base == TIME_UTC ? read_simulated(CLOCK_REALTIME) : std::nullopt;
  if (!now) return real_timespec_get(into, base);
  *into = to_timespec(*now);
  return base;
}

WEFT_STAND_IN(int, gettimeofday, (timeval * into, void* zone)) {
  const auto now = read_simulated(CLOCK_REALTIME);
  if (!now) return real_gettimeofday(into, zone);
  const timespec exact = to_timespec(*now);
  if (into != nullptr) *into = {exact.tv_sec, exact.tv_nsec / 1000};
  if (zone != nullptr) *static_cast<struct timezone*>(zone) = {};
  return 0;
}

WEFT_STAND_IN(time_t, time, (time_t* into)) {
  const auto now = read_simulated(CLOCK_REALTIME);
  if (!now) return real_time(into);
  const time_t whole = to_timespec(*now).tv_sec;
  if (into != nullptr) *into = whole;
  return whole;
}

WEFT_STAND_IN(clock_t, clock, ()) {
  static_assert(CLOCKS_PER_SEC == microseconds::period::den);
  const auto now = read_simulated(CLOCK_PROCESS_CPUTIME_ID);
  return now ? floor<microseconds>(*now).count() : real_clock();
}

}  // namespace weft::props::outside
