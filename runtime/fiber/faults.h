#pragma once

namespace weft::detail {

// From now on, a stack overflow or any other hardware fault names its fiber or isolate before it
// ends the process.
void name_faulting_tasks();

}  // namespace weft::detail
