// Waiting for another thread that is only a few instructions from done.
#pragma once

#include "weft/runtime/platform/atomic.h"

namespace weft::detail {

class SpinWait {
 public:
  // Call between looks. After a while it gives the core away, in case the other thread needs it.
  void pause();

 private:
  unsigned pauses_ = 0;
};

class SpinLock {
 public:
  void lock() {
    for (SpinWait wait; locked_.exchange(true, std::memory_order_acquire);) {
      while (locked_.load(std::memory_order_relaxed)) wait.pause();
    }
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  InternalAtomic<bool> locked_;
};

}  // namespace weft::detail
