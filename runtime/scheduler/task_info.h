#pragma once

#include <cstdint>
#include <string>

#include "weft/runtime/platform/site.h"

namespace weft {

// A live fiber or isolate, as it was when the registry looked.
struct TaskInfo {
  enum class Kind : std::uint8_t { fiber, isolate };
  enum class State : std::uint8_t {
    unscheduled,  // From make_fiber().
    runnable,     // Queued or running.
    waiting,
  };

  // Such as "reader waits to lock Mutex@0x5f10, held by main  server.cc:31".
  std::string to_string() const;

  Kind kind{};
  State state{};
  std::string name;
  Site spawned_at;
  std::string waits;  // Such as "in sleep" or "for mail".
  Site waits_at;      // Of a fiber's blocking call.
};

}  // namespace weft
