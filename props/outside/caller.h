// Who is calling the C library. Any thread may ask, at any time.
#pragma once

#include "weft/runtime/platform/observer.h"

namespace weft::props::outside {

bool is_simulators_thread();
bool is_exempt();

// A real thread reads the hook as a run ends, and then makes no use of it.
[[gnu::no_sanitize_thread]] inline bool is_run_in_progress() {
  return detail::hooks.observer != nullptr;
}

inline bool is_in_run() { return is_run_in_progress() && is_simulators_thread(); }

// Whether the real world is to be kept from the caller.
inline bool is_confined() { return is_in_run() && !is_exempt(); }

// Only in a run: what tells the calling task from the others.
void* calling_task();

}  // namespace weft::props::outside
