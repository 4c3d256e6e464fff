#pragma once

#include "weft/runtime/platform/error.h"

namespace weft::uring {

// Asks the kernel, once, to allow fence_all_threads(). That is quick before threads have started.
[[nodiscard]] Result<> allow_fences();

// Runs a memory barrier on every core that is running this process.
[[nodiscard]] Result<> fence_all_threads();

}  // namespace weft::uring
