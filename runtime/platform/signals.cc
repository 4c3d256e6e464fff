#include "weft/runtime/platform/signals.h"

#include <array>
#include <cerrno>

#include "weft/runtime/platform/pages.h"

namespace weft::detail {
namespace {

struct Interception {
  SignalHandler handler;
  struct sigaction before;
};

constinit std::array<Interception, NSIG> interceptions{};

void on_signal(int number, siginfo_t* signal, void* interrupted) {
  const auto& [handler, before] = interceptions[number];
  const int saved = errno;
  const bool is_handled = handler(*signal, *static_cast<ucontext_t*>(interrupted));
  errno = saved;
  if (is_handled) return;
  if (before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN) {
    if ((before.sa_flags & SA_SIGINFO) == 0) return before.sa_handler(number);
    return before.sa_sigaction(number, signal, interrupted);
  }
  if (number == SIGURG) return;  // Its default is to be ignored.
  sigaction(number, &before, nullptr);
  // A fault happens again by itself, and the core dump then shows its real cause.
  if (signal->si_code <= 0) raise(number);
}

class SignalStack {
 public:
  SignalStack() {
    constexpr std::size_t kSize = std::size_t{128} * 1024;
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    pages_ = map_pages(kSize).value_or(Pages());
    stack = {.ss_sp = pages_.data(), .ss_size = pages_.size()};
    if (!pages_.empty()) sigaltstack(&stack, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (!pages_.empty() && sigaltstack(&none, nullptr) == 0) unmap_pages(pages_);
  }

 private:
  Pages pages_;
};

}  // namespace

void intercept_signal(int number, SignalHandler handler) {
  Interception& interception = interceptions[number];
  interception.handler = handler;
  sigaction(number, nullptr, &interception.before);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(number, &action, nullptr);
}

void ensure_signal_stack() { static thread_local const SignalStack stack; }

}  // namespace weft::detail
