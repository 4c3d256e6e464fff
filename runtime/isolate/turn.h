#pragma once

#include "weft/runtime/isolate/slot.h"
#include "weft/runtime/platform/thread_state.h"
#include "weft/runtime/platform/trap.h"

namespace weft::detail {

class Arena;

// An isolate's handler at work. Nothing may block while one lives. They nest, because a handler's
// spawn runs the child's init.
class Turn : public Activation {
 public:
  [[gnu::always_inline]] Turn(ThreadState& thread, Arena& owner)
      : arena(owner),
        no_blocking_(thread),
        outer_(std::exchange(thread.activation, this)),
        context_(std::exchange(thread.context, nullptr)) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  [[gnu::always_inline]] ~Turn() {
    ThreadState& thread = no_blocking_.thread();
    thread.activation = outer_;
    thread.context = context_;
  }

  // Traps, naming `what`, unless a handler is running.
  static Turn& current(const char* what, Site site);

  // The id of the isolate whose handler is running on `thread`, or the empty one.
  [[gnu::always_inline]] static std::uint64_t current_id(const ThreadState& thread) {
    return thread.activation != nullptr ? static_cast<Turn*>(thread.activation)->self
                                        : IsolateId().bits();
  }

  [[gnu::always_inline]] void expect_no_context() const {
    if (no_blocking_.thread().context != nullptr) [[unlikely]] {
      trap("a handler returned with a Context open: to keep one, seal it");
    }
  }

  Slot& slot() const { return static_cast<Slot&>(*task); }

  // Above all that the turns outside it hold.
  std::size_t scratch_top() const {
    return scratch_used + (outer_ != nullptr ? static_cast<Turn*>(outer_)->scratch_top() : 0);
  }

  Arena& arena;
  std::size_t scratch_used = 0;
  std::uint64_t self = IsolateId().bits();  // Empty again once the isolate has ended.
  std::uint64_t sender = IsolateId().bits();
  List<Claim> staged;

 private:
  NoBlocking no_blocking_;
  Activation* outer_;
  Context* context_;  // The spawner's, which an init must not take for its own.
};

}  // namespace weft::detail
