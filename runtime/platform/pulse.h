// How a backend sees that a worker is held up in one slice.
#pragma once

#include <array>

#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/counter.h"
#include "weft/runtime/platform/label.h"

namespace weft::detail {

struct Pulse {
  // Stands still for as long as one slice lasts, or the worker sleeps.
  std::uint64_t read() const { return slices.read() + ticks.read(); }

  Counter slices;  // That fibers have ended.
  Counter ticks;   // Of the worker's loop.
  unsigned worker = 0;
  Clock::duration longest_slice{};  // Zero if there is no limit.
};

// What a worker was doing.
struct SliceSample {
  static SliceSample of(const Pulse& pulse) { return {pulse.worker, pulse.longest_slice}; }

  // On that worker. Safe in a signal handler, once it has been called outside one.
  void take();
  void report() const;

  unsigned worker = 0;
  Clock::duration limit{};
  Label task;
  std::array<void*, 48> frames{};
  int depth = 0;
};

}  // namespace weft::detail
