// Isolates: plain structs with handlers, each pinned to a shard.
#pragma once

// IWYU pragma: begin_exports
#include "weft/runtime/isolate/boot.h"
#include "weft/runtime/isolate/call.h"
#include "weft/runtime/isolate/handle.h"
#include "weft/runtime/isolate/monitor.h"
#include "weft/runtime/isolate/names.h"
#include "weft/runtime/isolate/next.h"
#include "weft/runtime/isolate/scratch.h"
#include "weft/runtime/isolate/spawn.h"
#include "weft/runtime/isolate/spec.h"
#include "weft/runtime/isolate/stage.h"
#include "weft/runtime/isolate/stage_files.h"
#include "weft/runtime/isolate/timer.h"
// IWYU pragma: end_exports
