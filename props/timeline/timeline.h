// A traced run, as files for people to look at. Both accept any bytes in any string.
#pragma once

#include <string>

#include "weft/props/run.h"

namespace weft::props {

// One HTML page that needs nothing else. It opens at the end of the run, or at "#step=N".
std::string timeline_page(const TracedRun& run, const std::string& title);

// JSON for Perfetto or chrome://tracing, with a process for each node and a thread for each task.
std::string chrome_trace(const TracedRun& run);

}  // namespace weft::props
