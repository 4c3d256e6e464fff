#pragma once

#include "weft/runtime/platform/spin.h"

namespace weft::detail {

// Lets outside threads use a runtime until it shuts down. It may outlive the runtime. Any thread,
// and a signal handler, may pass.
class Door {
 public:
  // While one that was admitted lives, the shutdown waits.
  class Pass {
   public:
    explicit Pass(Door& door) : door_(door) {
      std::uint32_t state = door.state_.load();
      while ((state & kClosed) == 0 && !is_admitted_) {
        is_admitted_ = door.state_.compare_exchange(state, state + kOnePass);
      }
    }
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() {
      if (is_admitted_) door_.state_.fetch_sub(kOnePass);
    }

    explicit operator bool() const { return is_admitted_; }

   private:
    Door& door_;
    bool is_admitted_ = false;
  };

  // Returns once everyone who was admitted has left.
  void close() {
    state_.fetch_or(kClosed);
    for (SpinWait wait; state_.load() != kClosed;) wait.pause();
  }

 private:
  static constexpr std::uint32_t kClosed = 1;
  static constexpr std::uint32_t kOnePass = 2;

  InternalAtomic<std::uint32_t> state_;
};

}  // namespace weft::detail
