#pragma once

namespace weft::props::outside {

// Only in a run: whether this or an earlier run of the process has started one.
bool may_have_real_threads();

}  // namespace weft::props::outside
