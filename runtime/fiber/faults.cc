#include "weft/runtime/fiber/faults.h"

#include <unistd.h>

#include <cstring>
#include <tuple>

#include "weft/runtime/fiber/record_pool.h"
#include "weft/runtime/platform/signals.h"
#include "weft/runtime/platform/text.h"

namespace weft::detail {
namespace {

// It goes by the address, since the thread may be between two fibers or in a nested handler.
bool describe_overflow(const void* address, Label& line) {
  const FiberRecord* fiber = fiber_above(address);
  if (fiber == nullptr) return false;
  const Stack& stack = *fiber->frame->stack;
  const auto depth = reinterpret_cast<std::uintptr_t>(stack.bottom) - 1 -
                     reinterpret_cast<std::uintptr_t>(address);
  if (depth >= stack.pool->guard_size()) return false;

  line << fiber->label().text() << " overflowed its stack of " << stack.pool->stack_size() / 1024
       << " KiB; give it a larger stack_size";
  if (const Site site = fiber->frame->site; site.line() != 0) {
    line << " (" << without_folders(site.file_name()) << ":" << site.line() << ")";
  }
  return true;
}

bool describe_culprit(int signal, Label& line) {
  const ThreadState* thread = attached_thread();
  if (thread == nullptr || thread->crew == nullptr) return false;
  const Label task = thread->crew->label_task(*thread);
  line << "SIG" << sigabbrev_np(signal) << " in " << task.text();
  return !task.text().empty();
}

bool on_fault(const siginfo_t& signal, ucontext_t& /*interrupted*/) {
  if (signal.si_code <= 0) return false;  // It was sent, and is no fault.
  Label line;
  line << "weft: ";
  if ((signal.si_signo == SIGSEGV && describe_overflow(signal.si_addr, line)) ||
      describe_culprit(signal.si_signo, line)) {
    line << "\n";
    std::ignore = write(STDERR_FILENO, line.text().data(), line.text().size());
  }
  return false;
}

}  // namespace

void name_faulting_tasks() {
  [[maybe_unused]] static const bool once = [] {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) intercept_signal(signal, on_fault);
    return true;
  }();
}

}  // namespace weft::detail
