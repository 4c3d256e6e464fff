// A lock that costs its owner two stores and a load, and anyone else much more.
//
// A thread is inside its gate whenever it touches what belongs to it: its run queue, and every
// object biased to it (bias.h). Another thread *visits*: it raises a request, and the owner either
// grants it on its way in, or is shown to be outside by a fence that runs on every core. So a
// visit never depends on the owner's code calling the runtime.
#pragma once

#include <cstdint>

#include "weft/runtime/platform/atomic.h"
#include "weft/runtime/platform/counter.h"

namespace weft::detail {

// Pairs with heavy_fence() as two sequentially consistent fences would, and costs nothing.
[[gnu::always_inline]] inline void light_fence() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

// Acts as a sequentially consistent fence in every thread, wherever it is. Costs microseconds.
void heavy_fence();

// Gates are never freed, because objects may stay biased to one after its thread has gone.
class alignas(64) Gate {
 public:
  static Gate tripwire;  // Entering it traps.

  constexpr Gate() = default;

  // Only the owner calls these.
  [[gnu::always_inline]] void enter() {
    inside_.store(true, std::memory_order_relaxed);
    light_fence();  // Either we see the request, or the visitor sees us inside.
    // Acquire: what the last visitor wrote.
    if (visit_.load(std::memory_order_acquire) != Visit::none) [[unlikely]] {
      admit_visitors();
    }
  }
  // Release: the next visitor sees what we wrote.
  [[gnu::always_inline]] void leave() { inside_.store(false, std::memory_order_release); }

  // Whether the owner is inside.
  bool is_in_use() const { return this == &tripwire || inside_.load(std::memory_order_relaxed); }

  // While away the owner does not enter, and visitors need not wait for it.
  void go_away() { away_.store(true, std::memory_order_release); }
  void come_back() {
    // Both are sequentially consistent, as are the visitor's two: either it sees that we are back,
    // or from here on we see its request.
    away_.store(false);
    visit_.load();
  }

  // How often the owner has used what was not biased to it.
  Counter shared_uses;

  // Exclusive use of all that the gate guards. The visitor must be outside its own gate, or two
  // of them could wait for each other.
  class Visitor {
   public:
    explicit Visitor(Gate& gate) : gate_(gate) { gate_.begin_visit(); }
    Visitor(const Visitor&) = delete;
    Visitor& operator=(const Visitor&) = delete;
    ~Visitor() { gate_.visit_.store(Visit::none, std::memory_order_release); }

   private:
    Gate& gate_;
  };

 private:
  enum class Visit : std::uint8_t { none, requested, granted };

  constexpr explicit Gate(Visit visit) : visit_(visit) {}

  [[gnu::cold]] void admit_visitors();
  void begin_visit();

  InternalAtomic<bool> inside_;
  InternalAtomic<Visit> visit_;
  InternalAtomic<bool> away_{true};
};

}  // namespace weft::detail
