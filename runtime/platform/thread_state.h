// All that the runtime keeps for a thread, behind one pointer, so that a simulated thread switch
// swaps one word.
#pragma once

#include "weft/runtime/platform/gate.h"
#include "weft/runtime/platform/recycler.h"
#include "weft/runtime/platform/task.h"

namespace weft {
class Context;
}

namespace weft::detail {

class Crew;
class Scheduler;
class Shard;
class Worker;

// The C++ ABI's record of the exceptions that a thread is throwing or handling.
struct ExceptionState {
  void* caught;
  unsigned uncaught;
};

// A task with no stack of its own, at work.
struct Activation {
  Task* task = nullptr;
};

struct ThreadState {
  Gate* gate = nullptr;
  Task* fiber = nullptr;  // Null unless a fiber is running and may block.
  Worker* worker = nullptr;
  Scheduler* scheduler = nullptr;
  Shard* shard = nullptr;
  Activation* activation = nullptr;  // The innermost, or null.
  const void* callback = nullptr;    // Set inside a callback of an Execution.
  ExceptionState* exceptions = nullptr;
  Context* context = nullptr;  // That of the running stack.
  ThreadCaches* caches = nullptr;
  const Crew* crew = nullptr;  // The scheduler, for the layers below it.
};

// While one lives, a blocking call on this thread traps.
class NoBlocking {
 public:
  [[gnu::always_inline]] explicit NoBlocking(ThreadState& thread)
      : thread_(thread), fiber_(std::exchange(thread.fiber, nullptr)) {}
  NoBlocking(const NoBlocking&) = delete;
  NoBlocking& operator=(const NoBlocking&) = delete;
  [[gnu::always_inline]] ~NoBlocking() { thread_.fiber = fiber_; }

  [[gnu::always_inline]] ThreadState& thread() const { return thread_; }

 private:
  ThreadState& thread_;
  Task* fiber_;
};

// Gives the calling OS thread its state, until it exits.
[[gnu::cold]] ThreadState& attach_thread();

// Makes `state` that of the calling OS thread.
void set_this_thread(ThreadState& state);

// The state of a thread that is known to have one: a worker, or any that called this_thread().
//
// Compilers keep the address of a thread_local across a call, and a fiber may resume on another
// thread. They cannot keep the result of volatile assembly.
[[gnu::always_inline]] inline ThreadState* attached_thread() {
  ThreadState* state = nullptr;
#ifdef __x86_64__
  asm volatile("movq weft_this_thread@gottpoff(%%rip), %0\n\tmovq %%fs:(%0), %0" : "=r"(state));
#elifdef __aarch64__
  asm volatile(
      "mrs x16, tpidr_el0\n\tadrp %0, :gottprel:weft_this_thread\n\t"
      "ldr %0, [%0, #:gottprel_lo12:weft_this_thread]\n\tldr %0, [x16, %0]"
      : "=r"(state)
      :
      : "x16");
#else
#error "Weft supports x86-64 and AArch64"
#endif
  return state;
}

// Do not keep the result across anything that may block.
[[gnu::always_inline]] inline ThreadState& this_thread() {
  ThreadState* state = attached_thread();
  if (state == nullptr) [[unlikely]] {
    return attach_thread();
  }
  return *state;
}

}  // namespace weft::detail
