#include "weft/runtime/platform/clock.h"

#include "weft/runtime/platform/backend.h"

namespace weft {

Clock::time_point Clock::now() noexcept { return detail::backend().now(); }

WallClock::time_point WallClock::now() noexcept { return detail::backend().wall_time(); }

}  // namespace weft
