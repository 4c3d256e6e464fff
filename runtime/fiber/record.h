// What the runtime keeps for a fiber.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "weft/runtime/execution/park_state.h"
#include "weft/runtime/execution/stack.h"
#include "weft/runtime/fiber/local_value.h"
#include "weft/runtime/scheduler/scheduler.h"

namespace weft::detail {

struct FiberRecord;

enum class Wakeup : std::uint8_t { signalled, timed_out, cancelled };

// Ends one park of one fiber. It may be used late, or twice: a record stays addressable.
struct WakeTicket {
  FiberRecord* fiber = nullptr;
  ParkState::Ticket ticket = 0;

  [[gnu::always_inline]] explicit operator bool() const { return fiber != nullptr; }
};

// A fiber's place in the queue of something that it waits for, on its own stack.
struct Waiter {
  Waiter* next;
  Waiter* previous;
  WakeTicket ticket;
  void* data;    // For whoever serves it.
  bool served;   // It has been taken off the queue, and has what it waited for.
  bool is_case;  // It is a CaseWaiter.
};

struct WaitText {
  std::string words;
  const FiberRecord* other = nullptr;  // Whose name follows them.
};

// For the registry. `describe` is called while the fiber is parked, with its record held.
struct WaitReason {
  // `words` is a literal.
  static WaitReason plain(const char* words, Site site);

  WaitText (*describe)(const void* object);
  const void* object;
  Site site;
};

// An exception that has ended a fiber.
struct Thrown {
  // Inside a catch block of the running fiber.
  static Thrown from_current();
  // Tells that nobody collected it.
  void report() const;

  std::exception_ptr exception;
  std::string fiber_name;
  Site site;  // Where the fiber was spawned.
  bool in_shutdown = false;
};

struct KeptThrown : Thrown {
  std::atomic<bool> collected;
};

// The part that ends with the fiber, at the top of its stack.
struct FiberFrame {
  Stack* stack;
  void* closure;
  std::string_view given_name;
  Site site;
  std::uint64_t serial;   // How many fibers its creator had made.
  std::uint16_t creator;  // A worker, or kAnyWorker from outside.
  bool discard;           // If it has not begun, it is not to.
  bool is_idle;           // See IdleWait.
  bool ends_on_drain;
  bool is_wefts_own;  // A main fiber, or a supervisor's: no injected fault cancels it.
  unsigned locks_held;
  unsigned shields;
  Context* given_context;
  LocalValue* locals;  // The newest.
  WaitReason wait;
};

// The part that wakers and handles use, which outlives the stack. Its fields are guarded by
// `bias`, unless stated.
struct alignas(64) FiberRecord : StackTask, Recyclable {
  enum class State : std::uint8_t { unscheduled, live, returned, threw, discarded };

  [[gnu::always_inline]] bool has_ended() const { return state > State::live; }
  // Only the fiber itself calls this, before each park. No waker can change it until then.
  [[gnu::always_inline]] WakeTicket next_wake() { return {this, park.ticket()}; }
  [[gnu::always_inline]] bool is_parked() const { return park.phase() == ParkState::Phase::parked; }
  // Acquire: what its maker wrote.
  bool belongs_to(const Scheduler& owner) const {
    return scheduler.load(std::memory_order_acquire) == &owner;
  }
  // For the fiber itself, or while it is parked. Relaxed: a park looks again, with the record held.
  [[gnu::always_inline]] bool is_cancelled() const {
    return cancelled.load(std::memory_order_relaxed) && frame->shields == 0;
  }

  // While it has not ended. label() is safe in a signal handler, and name() may be the trace's.
  Label label() const;
  std::string name() const;

  ParkState park;
  List<Waiter> joiners;
  // Null once it has ended. Atomic, because a search of all records reads other runtimes' too.
  std::atomic<Scheduler*> scheduler = nullptr;
  FiberFrame* frame = nullptr;
  std::uint32_t references = 0;  // Its handles, and itself until it ends.
  State state = State::discarded;
  InternalAtomic<bool> cancelled;
  bool cancellable = false;  // Its present park.
  Wakeup wakeup = Wakeup::signalled;
  // The fiber writes these before it ends. `result` is the value, or a pointer to it or a
  // KeptThrown.
  void (*destroy_result)(FiberRecord&) = nullptr;
  alignas(void*) std::array<std::byte, sizeof(void*)> result{};
};

// How a record holds a result of type T.
template <class T>
class ResultSlot {
 public:
  template <class Make>
  static void fill(FiberRecord& record, Make make) {
    if constexpr (kInline) {
      new (record.result.data()) T(make());
    } else {
      new (record.result.data()) T*(new T(make()));
    }
    if constexpr (!kInline || !std::is_trivially_copyable_v<T>) record.destroy_result = destroy;
  }

  static T& in(FiberRecord& record) {
    if constexpr (kInline) {
      return *std::launder(reinterpret_cast<T*>(record.result.data()));
    } else {
      return **std::launder(reinterpret_cast<T**>(record.result.data()));
    }
  }

 private:
  static constexpr bool kInline = sizeof(T) <= sizeof(void*);

  static void destroy(FiberRecord& record) {
    if constexpr (kInline) {
      std::destroy_at(&in(record));
    } else {
      delete &in(record);
    }
  }
};

}  // namespace weft::detail
