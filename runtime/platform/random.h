// Random numbers: the kernel's in production, and part of the run under simulation. Any thread may
// call these. Each is a system call, so seed a generator of your own where you need millions.
#pragma once

#include <cstdint>

#include "weft/runtime/platform/bytes.h"

namespace weft {

// In production they are fit for keys.
void random_bytes(WritableBytes into);

std::uint64_t random_bits();

// From 0 to `bound` - 1, each as likely. Unlike a standard distribution, it gives the same with
// every library. A bound of 0 traps.
std::uint64_t random_below(std::uint64_t bound);

}  // namespace weft
