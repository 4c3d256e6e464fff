#include "weft/runtime/platform/observer.h"

namespace weft::detail {

// The simulator has a definition that takes this one's place.
[[gnu::weak]] extern const bool is_simulator_linked = false;

}  // namespace weft::detail
