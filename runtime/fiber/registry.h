// Looking at all of a runtime's fibers and isolates.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "weft/runtime/fiber/record.h"

namespace weft {

// Every live fiber and isolate of the calling fiber's runtime. Others run meanwhile, so the entries
// are not all of one moment. It waits for each shard to answer, even if the fiber is cancelled.
std::vector<TaskInfo> list_tasks(Site site = Site::current());

// The statistics of each worker of the calling fiber's or isolate's runtime.
std::vector<WorkerCounters> counters(Site site = Site::current());

namespace detail {

// Calls `visit` with each live fiber's record held. Between runs and in the simulator, they come by
// creator and then age.
void for_each_fiber(const Scheduler& scheduler,
                    const std::function<void(ThreadState&, FiberRecord&)>& visit);

// From one of its fibers, or between runs.
std::vector<TaskInfo> list_tasks(Scheduler& scheduler, Site site);
std::vector<WorkerCounters> counters_of(const Scheduler& scheduler);

// One line for each fiber that has been scheduled and is not idle: what it waits for, and where.
std::string describe_fibers(const Scheduler& scheduler);

bool any_is_runnable(const Scheduler& scheduler);

}  // namespace detail
}  // namespace weft
