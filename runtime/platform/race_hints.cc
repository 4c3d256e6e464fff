#include "weft/runtime/platform/race_hints.h"

#ifdef WEFT_TSAN

#include "weft/runtime/platform/observer.h"

extern "C" {
void __tsan_ignore_thread_begin();
void __tsan_ignore_thread_end();
}

namespace weft::detail {
namespace {

constinit thread_local unsigned unwatched_depth = 0;

// A real thread may ask as a run begins or ends.
[[gnu::no_sanitize_thread]] bool has_observer() { return hooks.observer != nullptr; }

}  // namespace

void happens_before(const void* token) {
  if (has_observer()) __tsan_release(const_cast<void*>(token));
}

void happens_after(const void* token) {
  if (has_observer()) __tsan_acquire(const_cast<void*>(token));
}

[[gnu::no_sanitize_thread]] unsigned swap_unwatched_depth(unsigned depth) {
  const unsigned before = unwatched_depth;
  unwatched_depth = depth;
  return before;
}

[[gnu::no_sanitize_thread]] void add_unwatched_depth(int change) {
  if (change > 0 && has_observer() && unwatched_depth++ == 0) __tsan_ignore_thread_begin();
  if (change < 0 && unwatched_depth != 0 && --unwatched_depth == 0) __tsan_ignore_thread_end();
}

}  // namespace weft::detail

#endif
