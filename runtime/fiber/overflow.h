#pragma once

namespace weft::detail {

// From now on, a fiber that runs into its guard is named before the process dies.
void name_overflowing_fibers();

}  // namespace weft::detail
