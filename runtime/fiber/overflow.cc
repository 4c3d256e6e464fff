#include "weft/runtime/fiber/overflow.h"

#include <unistd.h>

#include <tuple>

#include "weft/runtime/fiber/record_pool.h"
#include "weft/runtime/platform/signals.h"
#include "weft/runtime/platform/text.h"

namespace weft::detail {
namespace {

// It goes by the address, since the thread may be between two fibers or in a nested handler.
bool on_fault(const siginfo_t& signal, ucontext_t& /*interrupted*/) {
  const FiberRecord* fiber = signal.si_code > 0 ? fiber_above(signal.si_addr) : nullptr;
  if (fiber == nullptr) return false;
  const Stack& stack = *fiber->frame->stack;
  const auto depth = reinterpret_cast<std::uintptr_t>(stack.bottom) - 1 -
                     reinterpret_cast<std::uintptr_t>(signal.si_addr);
  if (depth >= stack.pool->guard_size()) return false;

  Label line;
  line << "weft: " << fiber->label().text() << " overflowed its stack of "
       << stack.pool->stack_size() / 1024 << " KiB; give it a larger stack_size";
  if (const Site site = fiber->frame->site; site.line() != 0) {
    line << " (" << without_folders(site.file_name()) << ":" << site.line() << ")";
  }
  line << "\n";
  std::ignore = write(STDERR_FILENO, line.text().data(), line.text().size());
  return false;
}

}  // namespace

void name_overflowing_fibers() {
  [[maybe_unused]] static const bool once = (intercept_signal(SIGSEGV, on_fault), true);
}

}  // namespace weft::detail
