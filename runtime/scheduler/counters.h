#pragma once

#include <cstdint>

namespace weft {

// One worker's statistics. Totals count from the making of the runtime.
struct WorkerCounters {
  std::uint64_t switches = 0;      // Times that a fiber yielded, parked or ended.
  std::uint64_t steals = 0;        // Fibers taken from other workers.
  std::uint64_t queue_depth = 0;   // Fibers that are ready now.
  std::uint64_t io_in_flight = 0;  // Now.
  std::uint64_t crashes = 0;       // Of isolates.
  std::uint64_t restarts = 0;      // By supervisors.

  // Sends to isolates that were refused. Worker 0 has those of outside threads too.
  std::uint64_t refused_mailbox_full = 0;
  std::uint64_t refused_pool_exhausted = 0;
  std::uint64_t refused_stale_handle = 0;
};

}  // namespace weft
