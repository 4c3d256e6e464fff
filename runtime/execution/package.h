// The part of an Execution that does not depend on its types. It lies at the top of the one
// allocation, above the stack.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>

#include "weft/runtime/execution/park_state.h"
#include "weft/runtime/execution/switch.h"
#include "weft/runtime/platform/atomic.h"

namespace weft {

enum class ExecutionKind : bool {
  transferable,  // Any thread may drive, wake or destroy it.
  local,         // Only the thread or worker that made it may, which saves the atomics.
};

}  // namespace weft

namespace weft::detail {

// While one lives, nothing may park or block on this thread.
class CallbackScope : NoBlocking {
 public:
  explicit CallbackScope(const void* identity)
      : NoBlocking(this_thread()), outer_(std::exchange(thread().callback, identity)) {}
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope() { thread().callback = outer_; }

 private:
  const void* outer_;
};

class Package : private Continuation {
 public:
  static constexpr std::size_t kAlignment = 64;

  Package(const Package&) = delete;
  Package& operator=(const Package&) = delete;

  // The owner's side.
  void notify_initial();
  // Runs the body until it parks or ends. After a park (false), call expect_wake(), and later
  // publish_park().
  [[gnu::always_inline]] bool activate() {
    begin_activation();
    switch_to_body();
    return finished_;
  }
  void expect_wake();
  void publish_park();
  // Cancels the body if it is dormant, and gives up the owner's share.
  void abandon();

  // The body's side. begin_park() returns false once the Execution is cancelled.
  bool begin_park();
  ParkState::Ticket issue_wake();
  void withdraw_wake();
  [[gnu::always_inline]] bool suspend() {
    switch_stack(*attached_thread(), *this, driver_);
    return !cancelled_;
  }

  // A Wake's side. It calls unpin() last, whether or not it woke.
  void wake(ParkState::Ticket ticket);
  void unpin();

 protected:
  Package(ExecutionKind kind, std::pmr::memory_resource& memory, std::span<std::byte> allocation,
          std::byte* stack_top);
  ~Package() = default;

 private:
  // Runs on the Execution's stack, and destroys the body before it returns.
  virtual void run_body() noexcept = 0;
  // Destroys the body if it never ran, and the outcome if nobody took it.
  virtual void discard_body() noexcept = 0;
  virtual void call_on_ready() = 0;
  virtual void discard_on_ready() noexcept = 0;

  static void enter(Continuation* self, Continuation* from);
  void begin_activation();
  [[gnu::always_inline]] void switch_to_body() {
    started_ = true;
    ThreadState& thread = this_thread();
    // A callback may drive an Execution, whose body is then no part of the callback.
    const void* callback = std::exchange(thread.callback, nullptr);
    switch_stack(thread, driver_, *this);
    attached_thread()->callback = callback;
  }
  void notify();
  void release_on_ready();
  template <class Transition>
  ParkState apply(Transition transition);
  unsigned add(InternalAtomic<unsigned>& count, int amount);
  bool is_local() const;

  Continuation driver_;
  InternalAtomic<ParkState> state_;
  // The owner, and whoever may yet call on_ready for the present park.
  InternalAtomic<unsigned> on_ready_users_{1};
  // All users of on_ready together, and each Wake.
  InternalAtomic<unsigned> pins_{1};
  std::pmr::memory_resource& memory_;
  std::span<std::byte> allocation_;
  const ThreadState* home_thread_ = nullptr;  // Null unless it is local.
  const Worker* home_worker_ = nullptr;
  ParkState::Ticket ticket_ = 0;  // Of the coming park.
  unsigned refused_parks_ = 0;
  bool started_ = false;
  bool finished_ = false;
  bool cancelled_ = false;
};

}  // namespace weft::detail
