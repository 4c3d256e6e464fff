// Shows TSan the simulated threads as real ones, ordered only by what orders them in production.
// Each stack is a TSan fiber, and a switch between threads orders nothing. Without TSan every call
// here does nothing.
#pragma once

#include "weft/runtime/platform/observer.h"
#include "weft/runtime/platform/race_hints.h"
#include "weft/sim/actor.h"

namespace weft::sim {

// All but begin() are called while Unwatched.
class RaceWatch {
 public:
#if defined(WEFT_TSAN)
  // If it is off, each switch orders all before it.
  void begin(bool is_on);
  // The caller comes after all that any thread has done.
  void gather();

  // It comes after nothing, not even its maker.
  static void start(Thread& thread);
  // Around a switch.
  void depart(const Thread& from, const Thread& to);
  void arrive();
  static void abandon(Thread& thread);

  static void access(Thread& thread, const detail::Access& access, bool is_write);

 private:
  bool is_on_ = true;
  // Tokens.
  char all_work_ = 0;
  char settled_work_ = 0;  // What every thread comes after.
#else
  static void begin(bool /*is_on*/) {}
  static void gather() {}
  static void start(Thread& /*thread*/) {}
  static void depart(const Thread& /*from*/, const Thread& /*to*/) {}
  static void arrive() {}
  static void abandon(Thread& /*thread*/) {}
  static void access(Thread& /*thread*/, const detail::Access& /*access*/, bool /*is_write*/) {}
#endif
};

}  // namespace weft::sim
