// Static USDT tracepoints, under the provider `weft`. Each is one no-op instruction.
#pragma once

#include <sys/sdt.h>

#include <cstdint>

namespace weft::detail::probe {

// `task` is the address of a fiber's record or of an isolate's slot.
[[gnu::always_inline]] inline void spawn(const void* task) { STAP_PROBE1(weft, spawn, task); }
[[gnu::always_inline]] inline void park(const void* task) { STAP_PROBE1(weft, park, task); }
[[gnu::always_inline]] inline void wake(const void* task) { STAP_PROBE1(weft, wake, task); }

// `target` is a channel's address or an isolate's id.
[[gnu::always_inline]] inline void send(std::uint64_t target) { STAP_PROBE1(weft, send, target); }

[[gnu::always_inline]] inline void crash(const void* task, const char* reason) {
  STAP_PROBE2(weft, crash, task, reason);
}

}  // namespace weft::detail::probe
