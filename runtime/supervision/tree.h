#pragma once

#include "weft/runtime/supervision/keeper.h"

namespace weft::detail {

// One life of a supervisor, on the calling fiber: until that is cancelled, or the supervisor gives
// up. It calls `on_start` once every child has started, and all have ended when it returns.
Fate supervise_children(const SupervisorSpec& spec, const std::function<void()>& on_start);

}  // namespace weft::detail
