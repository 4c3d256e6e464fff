// Supervision trees over isolates and fibers.
#pragma once

// IWYU pragma: begin_exports
#include "weft/runtime/supervision/spec.h"
#include "weft/runtime/supervision/supervisor.h"
// IWYU pragma: end_exports
