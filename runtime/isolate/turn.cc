#include "weft/runtime/isolate/turn.h"

#include <string>

#include "weft/runtime/platform/trap.h"

namespace weft::detail {

Turn& Turn::current(const char* what, Site site) {
  const ThreadState& thread = this_thread();
  if (current_id(thread) == IsolateId().bits()) {
    trap(std::string(what) + " is only for an isolate's handler", site);
  }
  return static_cast<Turn&>(*thread.activation);
}

}  // namespace weft::detail
