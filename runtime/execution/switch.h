// The context switch, shared by Executions, fibers and simulated threads.
//
// It is inline assembly that declares every register clobbered, so the compiler saves only what
// is live. It ends in a jump, not a return: every call frame around a switch costs a mispredicted
// return, so callers are inlined too. The floating-point environment stays with the thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "weft/runtime/platform/sanitizers.h"
#include "weft/runtime/platform/thread_state.h"

extern "C" void weft_stack_entry();

namespace weft::detail {

// Where a suspended stack carries on.
struct Continuation {
  void* stack_pointer = nullptr;
  void* instruction = nullptr;
  void* frame_pointer = nullptr;
#ifdef WEFT_ASAN
  const void* stack_bottom = nullptr;
  std::size_t stack_size = 0;
#elifdef WEFT_TSAN
  void* tsan_fiber = nullptr;
#endif
};

// Whether TSan is to take a switch for synchronisation. One between simulated threads is not.
enum class Ordering : bool { ordered, unordered };

// The first function on a stack. It calls begin_stack(from) first, and ends in exit_stack().
using StackEntry = void (*)(Continuation* self, Continuation* from);

// Makes `fresh` call `entry` on the memory from `bottom` up to `top`.
[[gnu::always_inline]] inline void prepare_stack(Continuation& fresh,
                                                 [[maybe_unused]] std::byte* bottom, std::byte* top,
                                                 StackEntry entry) {
  fresh.stack_pointer = top - reinterpret_cast<std::uintptr_t>(top) % 16;
  fresh.instruction = reinterpret_cast<void*>(&weft_stack_entry);
  fresh.frame_pointer = reinterpret_cast<void*>(entry);
#ifdef WEFT_ASAN
  fresh.stack_bottom = bottom;
  fresh.stack_size = top - bottom;
#elifdef WEFT_TSAN
  fresh.tsan_fiber = nullptr;
#endif
}

// Tells the sanitizers that a suspended stack will never be resumed.
inline void abandon_stack([[maybe_unused]] Continuation& suspended, std::byte* bottom,
                          std::byte* top) {
  unpoison(bottom, top - bottom);
#ifdef WEFT_TSAN
  if (suspended.tsan_fiber != nullptr)
    __tsan_destroy_fiber(std::exchange(suspended.tsan_fiber, nullptr));
#endif
}

#ifdef __AVX512F__
#define WEFT_AVX512_CLOBBERS                                                                    \
  , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",   \
      "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", \
      "k6", "k7"
#else
#define WEFT_AVX512_CLOBBERS
#endif

// Between two stacks there is no frame, so a backtrace from a signal handler must end there.
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define WEFT_CFI(directives) directives "\n\t"
#else
#define WEFT_CFI(directives)
#endif

#ifdef __x86_64__
#define WEFT_ENTER_TARGET                                                      \
  WEFT_CFI(".cfi_remember_state; .cfi_def_cfa %%rsp, 8; .cfi_undefined %%rip") \
  "movq 0(%%rdi), %%rsp; movq 16(%%rdi), %%rbp; jmpq *8(%%rdi)\n\t" WEFT_CFI(".cfi_restore_state")
#else
#define WEFT_ENTER_TARGET                             \
  WEFT_CFI(".cfi_remember_state; .cfi_undefined x30") \
  "ldp x2, x3, [x0]; ldr x29, [x0, 16]; mov sp, x2; br x3\n\t" WEFT_CFI(".cfi_restore_state")
#endif

// Returns the continuation that switched back. Nothing is pushed, so the red zone is safe.
[[gnu::always_inline]] inline Continuation* swap_registers(Continuation* from, Continuation* to) {
#ifdef __x86_64__
  asm volatile(
      "leaq 1f(%%rip), %%rax\n\t"
      "movq %%rsp, 0(%%rsi)\n\t"
      "movq %%rax, 8(%%rsi)\n\t"
      "movq %%rbp, 16(%%rsi)\n\t" WEFT_ENTER_TARGET "1:"
      : "+S"(from), "+D"(to)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
        "xmm12", "xmm13", "xmm14", "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)",
        "st(6)", "st(7)", "cc", "memory" WEFT_AVX512_CLOBBERS);
  return from;
#else
  register Continuation* target asm("x0") = to;
  register Continuation* source asm("x1") = from;
  asm volatile(
      "mov x2, sp\n\t"
      "adr x3, 1f\n\t"
      "stp x2, x3, [x1]\n\t"
      "str x29, [x1, 16]\n\t" WEFT_ENTER_TARGET
      "1:\n\t"
      "hint 36"  // BTI j, where branch targets are enforced.
      : "+r"(target), "+r"(source)
      :
      : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
        "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
        "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12",
        "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25",
        "v26", "v27", "v28", "v29", "v30", "v31", "cc", "memory");
  return source;
#endif
}

#undef WEFT_AVX512_CLOBBERS

#ifdef WEFT_TSAN
// A TSan fiber cannot destroy itself, so whoever it exits to does.
void keep_for_disposal(void* tsan_fiber);
void dispose_of_exited();
#endif

// Tells the sanitizers that a switch has ended. `from` is null if that stack has exited.
[[gnu::always_inline]] inline void begin_stack([[maybe_unused]] Continuation* from,
                                               [[maybe_unused]] void* fake_stack = nullptr) {
#ifdef WEFT_ASAN
  __sanitizer_finish_switch_fiber(fake_stack, from ? &from->stack_bottom : nullptr,
                                  from ? &from->stack_size : nullptr);
#elifdef WEFT_TSAN
  dispose_of_exited();
#endif
}

// Tells the sanitizers that a switch begins. A null `fake_stack` means that this stack exits.
[[gnu::always_inline]] inline void announce_switch([[maybe_unused]] Continuation& to,
                                                   [[maybe_unused]] void** fake_stack,
                                                   [[maybe_unused]] Ordering ordering) {
#ifdef WEFT_ASAN
  __sanitizer_start_switch_fiber(fake_stack, to.stack_bottom, to.stack_size);
#elifdef WEFT_TSAN
  if (to.tsan_fiber == nullptr) to.tsan_fiber = __tsan_create_fiber(0);
  if (fake_stack == nullptr) keep_for_disposal(__tsan_get_current_fiber());
  __tsan_switch_to_fiber(to.tsan_fiber,
                         ordering == Ordering::ordered ? 0 : __tsan_switch_to_fiber_no_sync);
#endif
}

[[gnu::always_inline]] inline void switch_bare(Continuation& from, Continuation& to,
                                               Ordering ordering = Ordering::ordered) {
#ifdef WEFT_TSAN
  {
    const Unwatched unwatched;  // A simulated fiber is queued before it leaves its stack.
    from.tsan_fiber = __tsan_get_current_fiber();
  }
#endif
  void* fake_stack = nullptr;
  announce_switch(to, &fake_stack, ordering);
  Continuation* previous = swap_registers(&from, &to);
  begin_stack(previous, fake_stack);
}

void switch_with_state(ThreadState& thread, Continuation& from, Continuation& to,
                       Ordering ordering);

// Suspends the running stack into `from`, and resumes `to`. This stack's Context, and the
// exceptions that it is throwing or handling, go with it: at a switch the thread has none.
[[gnu::always_inline]] inline void switch_stack(ThreadState& thread, Continuation& from,
                                                Continuation& to,
                                                Ordering ordering = Ordering::ordered) {
  const ExceptionState& state = *thread.exceptions;
  if ((reinterpret_cast<std::uintptr_t>(state.caught) | state.uncaught |
       reinterpret_cast<std::uintptr_t>(thread.context)) != 0) [[unlikely]] {
    return switch_with_state(thread, from, to, ordering);
  }
  switch_bare(from, to, ordering);
}

// Leaves the running stack for good.
[[noreturn, gnu::always_inline]] inline void exit_stack(Continuation& to,
                                                        Ordering ordering = Ordering::ordered) {
#ifdef WEFT_ASAN
  __asan_handle_no_return();  // Unpoisons the frames that will never return.
#endif
  Continuation* target = &to;
  announce_switch(to, nullptr, ordering);
#ifdef __x86_64__
  asm volatile("xorl %%esi, %%esi\n\t" WEFT_ENTER_TARGET : : "D"(target) : "memory");
#else
  register Continuation* first asm("x0") = target;
  asm volatile("mov x1, 0\n\t" WEFT_ENTER_TARGET : : "r"(first) : "memory");
#endif
  std::unreachable();
}

#undef WEFT_ENTER_TARGET
#undef WEFT_CFI

}  // namespace weft::detail
