#include "weft/runtime/scheduler/task_info.h"

namespace weft {

std::string TaskInfo::to_string() const {
  std::string line = name;
  if (state == State::waiting) {
    line += " waits " + waits;
  } else {
    line += state == State::runnable ? " is runnable" : " has not been scheduled";
  }
  const bool is_in_a_call = state == State::waiting && kind == Kind::fiber;
  const std::string site = detail::describe(is_in_a_call ? waits_at : spawned_at);
  return site.empty() ? line : line + "  " + site;
}

}  // namespace weft
