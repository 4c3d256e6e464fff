// What application code tells the harness. In production each call is one branch, after its
// arguments have been evaluated. None is a schedule point.
#pragma once

#include <string_view>

#include "weft/runtime/platform/observer.h"

namespace weft {

// False in production. In some simulated runs it is true now and then, until the faults are healed:
// take a rare but legal path, such as a tiny batch or an early timeout.
[[nodiscard]] inline bool buggify(Site site = Site::current()) {
  return detail::is_observed() && detail::hooks.observer->buggify(site);
}

// Fails the simulated run unless `condition` holds.
inline void always(bool condition, std::string_view claim, Site site = Site::current()) {
  if (detail::is_observed() && !condition) [[unlikely]] {
    detail::hooks.observer->report(detail::Mishap::false_claim, claim, site);
  }
}

// Fails a property whose search comes here, and never finds `condition` to hold.
inline void sometimes(bool condition, std::string_view claim, Site site = Site::current()) {
  if (detail::is_observed()) [[unlikely]] {
    detail::hooks.observer->sometimes(condition, claim, site);
  }
}

}  // namespace weft
