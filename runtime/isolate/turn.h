#pragma once

#include "weft/runtime/isolate/slot.h"
#include "weft/runtime/platform/thread_state.h"

namespace weft::detail {

class Arena;

// An isolate's handler at work. Nothing may block while one lives. They nest, because a handler's
// spawn runs the child's init.
class Turn : public Call {
 public:
  [[gnu::always_inline]] Turn(ThreadState& thread, Arena& owner)
      : arena(owner),
        thread_(thread),
        outer_(std::exchange(thread.call, this)),
        fiber_(std::exchange(thread.fiber, nullptr)) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  [[gnu::always_inline]] ~Turn() {
    thread_.call = outer_;
    thread_.fiber = fiber_;
  }

  // Traps, naming `what`, unless a handler is running.
  static Turn& current(const char* what, Site site);

  // The id of the isolate whose handler is running on `thread`, or the empty one.
  [[gnu::always_inline]] static std::uint64_t current_id(const ThreadState& thread) {
    return thread.call != nullptr ? static_cast<Turn*>(thread.call)->self : IsolateId().bits();
  }

  Slot& slot() const { return static_cast<Slot&>(*task); }

  Arena& arena;
  std::uint64_t self = IsolateId().bits();  // Empty again once the isolate has ended.
  std::uint64_t sender = IsolateId().bits();
  List<Claim> staged;

 private:
  ThreadState& thread_;
  Call* outer_;
  Task* fiber_;
};

}  // namespace weft::detail
