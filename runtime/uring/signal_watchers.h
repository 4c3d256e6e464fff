// Signals become bytes on a pair of sockets, written by a handler. A signalfd would need every
// thread of the process to block them, also those that other libraries start.
#pragma once

#include "weft/runtime/platform/backend.h"

namespace weft::uring {

// The descriptor yields each signal's number as a byte.
Result<int> watch_signals(detail::SignalSet signals);
void unwatch_signals(int descriptor);

// After reading its byte. Until then the signal writes no other, so the socket never fills.
void acknowledge_signal(int descriptor, int number);

}  // namespace weft::uring
