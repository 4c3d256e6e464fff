#pragma once

#include "weft/props/examine.h"

namespace weft::props {

// Writes a replayed run's timeline, its Chrome trace, and the file that would keep it as a test.
// They go to `folder`, or else the working directory. Returns a line that says where to find them.
std::string write_artifacts(const Finding& finding, const TestAddress& address,
                            const std::string& source, const std::string& folder);

}  // namespace weft::props
