// Shows TSan the simulated threads as real ones, ordered only by what orders them in production.
// Each stack is a TSan fiber, and a switch between threads orders nothing. Without TSan every call
// here does nothing.
#pragma once

#include "weft/runtime/platform/observer.h"
#include "weft/runtime/platform/race_hints.h"
#include "weft/sim/actor.h"

// All but begin() are called while Unwatched.
namespace weft::sim::race_watch {

#ifdef WEFT_TSAN
// If it is off, each switch orders all before it.
void begin(bool is_on);
// The caller comes after all that any thread has done.
void gather();

// It comes after nothing, not even its maker.
void start(Thread& thread);
// Around a switch.
void depart(const Thread& from, const Thread& to);
void arrive();
void abandon(Thread& thread);

void access(Thread& thread, const detail::Access& access, bool is_write);
#else
inline void begin(bool /*is_on*/) {}
inline void gather() {}
inline void start(Thread& /*thread*/) {}
inline void depart(const Thread& /*from*/, const Thread& /*to*/) {}
inline void arrive() {}
inline void abandon(Thread& /*thread*/) {}
inline void access(Thread& /*thread*/, const detail::Access& /*access*/, bool /*is_write*/) {}
#endif

}  // namespace weft::sim::race_watch
