// Simulated threads share what real ones do not: their caches, their queues, and the simulator
// itself. These keep TSan from taking that for races. Without TSan or an observer they do nothing.
#pragma once

#include "weft/runtime/platform/sanitizers.h"

namespace weft::detail {

#ifdef WEFT_TSAN
// What the caller has done happens before what follows a later happens_after() of the same token.
void happens_before(const void* token);
void happens_after(const void* token);
// For a switch of stacks: sets how many Unwatched the running one has, and returns the old number.
unsigned swap_unwatched_depth(unsigned depth);
void add_unwatched_depth(int change);
#else
[[gnu::always_inline]] inline void happens_before(const void* /*token*/) {}
[[gnu::always_inline]] inline void happens_after(const void* /*token*/) {}
[[gnu::always_inline]] inline unsigned swap_unwatched_depth(unsigned /*depth*/) { return 0; }
[[gnu::always_inline]] inline void add_unwatched_depth(int /*change*/) {}
#endif

// While one lives, TSan does not see the caller's reads and writes. It must not span a park.
class Unwatched {
 public:
  [[gnu::always_inline]] Unwatched() { add_unwatched_depth(1); }
  Unwatched(const Unwatched&) = delete;
  Unwatched& operator=(const Unwatched&) = delete;
  [[gnu::always_inline]] ~Unwatched() { add_unwatched_depth(-1); }
};

}  // namespace weft::detail
