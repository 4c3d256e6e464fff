// Hearing of a fiber's end without being a fiber.
#pragma once

#include "weft/runtime/fiber/record.h"

namespace weft::detail {

// A joiner with no ticket. When the fiber ends, its runtime posts `parcel` to `worker`.
struct EndWatcher : Waiter {
  Parcel* parcel;
  unsigned worker;
};

// Outside any section, with a reference to the record. Returns false if the fiber has ended.
bool start_watching(FiberRecord& fiber, EndWatcher& watcher);
// Returns false if the parcel has been posted, or is about to be.
bool stop_watching(FiberRecord& fiber, EndWatcher& watcher);

}  // namespace weft::detail
