#include "weft/runtime/execution/switch.h"

#ifdef __CET__
#error "A shadow stack would break the switch: compile this file with -fcf-protection=none."
#endif

// The bottom frame of every stack. The entry function arrives in the frame pointer, and its two
// arguments are already in place. It is jumped to, since a call that never returns would unbalance
// the return predictor. An undefined return address ends backtraces here.
#ifdef __x86_64__
asm(R"(
  .pushsection .text
  .globl weft_stack_entry
  .type weft_stack_entry, @function
  .p2align 4
weft_stack_entry:
  .cfi_startproc
  .cfi_undefined rip
  movq %rbp, %rax
  xorl %ebp, %ebp
  leaq 1f(%rip), %rcx
  pushq %rcx
  jmpq *%rax
1:ud2
  .cfi_endproc
  .size weft_stack_entry, .-weft_stack_entry
  .popsection
)");
#else
asm(R"(
  .pushsection .text
  .globl weft_stack_entry
  .type weft_stack_entry, %function
  .p2align 4
weft_stack_entry:
  .cfi_startproc
  .cfi_undefined x30
  hint 36
  mov x16, x29
  mov x29, 0
  adr x30, 1f
  br x16
1:brk 0
  .cfi_endproc
  .size weft_stack_entry, .-weft_stack_entry
  .popsection
)");
#endif

namespace weft::detail {

void switch_with_state(ThreadState& thread, Continuation& from, Continuation& to,
                       Ordering ordering) {
  const ExceptionState exceptions = std::exchange(*thread.exceptions, {});
  Context* context = std::exchange(thread.context, nullptr);
  switch_bare(from, to, ordering);
  ThreadState& resumed_on = *attached_thread();
  *resumed_on.exceptions = exceptions;
  resumed_on.context = context;
}

#ifdef WEFT_TSAN
namespace {
thread_local void* exited_fiber = nullptr;
}

[[gnu::noinline]] void keep_for_disposal(void* tsan_fiber) { exited_fiber = tsan_fiber; }

[[gnu::noinline]] void dispose_of_exited() {
  if (exited_fiber != nullptr) __tsan_destroy_fiber(std::exchange(exited_fiber, nullptr));
}
#endif

}  // namespace weft::detail
