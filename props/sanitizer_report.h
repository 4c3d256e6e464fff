// Reading what a sanitizer printed as it ended a run.
#pragma once

#include <string>
#include <string_view>

namespace weft::props {

// Its kind and place, which tell one cause from another. Empty if `output` has no report.
std::string summarise_report(std::string_view output);

// `output` without the harness's frames, build paths and the making of threads.
std::string condense_report(std::string_view output);

}  // namespace weft::props
