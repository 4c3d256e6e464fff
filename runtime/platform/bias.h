// How fibers, channels, mutexes and timer queues are locked without an atomic read-modify-write.
//
// Each is biased to one thread, which may use it freely while inside its own gate. Another thread
// revokes the bias with a visit, and the object then has an ordinary spin lock until one thread
// has used it long enough to earn the bias again.
#pragma once

#include <cstdint>
#include <span>

#include "weft/runtime/platform/thread_state.h"

namespace weft::detail {

// The calling thread's stay inside its gate. Sections do not nest.
class Section {
 public:
  [[gnu::always_inline]] explicit Section(ThreadState& thread = this_thread())
      : thread_(&thread), gate_(thread.gate) {
    gate_->enter();
  }
  Section(const Section&) = delete;
  Section& operator=(const Section&) = delete;
  [[gnu::always_inline]] ~Section() { gate_->leave(); }

  [[gnu::always_inline]] ThreadState& thread() const { return *thread_; }

  // After a switch of fibers, the section continues the one that the new thread was in.
  [[gnu::always_inline]] void resume() {
    thread_ = attached_thread();
    gate_ = thread_->gate;
  }

 private:
  ThreadState* thread_;
  Gate* gate_;
};

// Marks user code that has to run inside a section, such as moving a channel's item. If that code
// calls the runtime, it traps.
class GuestCode {
 public:
  explicit GuestCode(ThreadState& thread)
      : thread_(thread), gate_(std::exchange(thread.gate, &Gate::tripwire)) {}
  GuestCode(const GuestCode&) = delete;
  GuestCode& operator=(const GuestCode&) = delete;
  ~GuestCode() { thread_.gate = gate_; }

 private:
  ThreadState& thread_;
  Gate* gate_;
};

// A visit to another gate from inside a section, during which others may visit this thread's.
// Threads that share a gate need none.
template <class F>
void visit_from(Gate& own, Gate& other, F action) {
  if (&own == &other) return action();
  own.leave();
  own.go_away();  // Or two that visit each other would both wait for the heavy fence.
  {
    const Gate::Visitor visitor(other);
    action();
  }
  own.come_back();
  own.enter();
}

class Bias {
 public:
  // Relaxed: only a visit, which orders itself, takes the bias from `thread`.
  [[gnu::always_inline]] bool belongs_to(const ThreadState& thread) const {
    return owner_.load(std::memory_order_relaxed) == reinterpret_cast<std::uintptr_t>(thread.gate);
  }

  // While held: the next thread to use the object gets the bias at once.
  [[gnu::always_inline]] void forget_contention() { patience_ = 0; }

  // While visiting `from`: if the object is biased to it, it is now biased to `to`.
  void transfer(Gate& from, Gate& to) {
    if (owner_.load(std::memory_order_relaxed) != reinterpret_cast<std::uintptr_t>(&from)) return;
    owner_.store(reinterpret_cast<std::uintptr_t>(&to), std::memory_order_release);
  }

  // Takes the spin lock of every one, or of none. Zeroing their memory then unlocks them.
  static bool seize_all(Gate& inside, std::span<Bias* const> all);

 private:
  friend class Hold;
  static constexpr std::uintptr_t kUnlocked = 0;
  static constexpr std::uintptr_t kLocked = 1;

  // Returns this if it took the spin lock, and null if it got the bias.
  Bias* acquire(Gate& gate);
  void revoke(Gate& own, std::uintptr_t owner);

  InternalAtomic<std::uintptr_t> owner_;  // A gate, kUnlocked or kLocked.
  std::uint32_t last_user_ = 0;           // Part of a gate's address.
  std::uint16_t streak_ = 0;              // Uses in a row by last_user_.
  std::uint16_t patience_ = 0;            // The streak that earns the bias.
};

// Exclusive use of one object. Taking it may step out of the section, so hold one at a time.
class Hold {
 public:
  [[gnu::always_inline]] Hold(ThreadState& inside, Bias& bias) {
    if (!bias.belongs_to(inside)) [[unlikely]] {
      locked_ = bias.acquire(*inside.gate);
    }
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  [[gnu::always_inline]] ~Hold() {
    if (locked_ != nullptr) [[unlikely]] {
      locked_->owner_.store(Bias::kUnlocked, std::memory_order_release);
    }
  }

 private:
  Bias* locked_ = nullptr;
};

}  // namespace weft::detail
