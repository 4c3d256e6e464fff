// The signals through which the runtime diagnoses itself. Both backends use the real thing.
#pragma once

#include <csignal>

namespace weft::detail {

// Returns false to pass the signal on, to the handler or the action that came before.
using SignalHandler = bool (*)(const siginfo_t& signal, ucontext_t& interrupted);

// For the life of the process. Call it once for a signal.
void intercept_signal(int number, SignalHandler handler);

// Lets those handlers run on this thread even when the stack that it is on is full.
void ensure_signal_stack();

}  // namespace weft::detail
