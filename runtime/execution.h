// Executions: stackful bodies for people who write their own scheduler.
#pragma once

// IWYU pragma: begin_exports
#include "weft/runtime/execution/execution.h"
#include "weft/runtime/execution/wake.h"
// IWYU pragma: end_exports
