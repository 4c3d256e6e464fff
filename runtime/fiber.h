// Fibers, the runtime that runs them, and what they synchronise with.
#pragma once

// IWYU pragma: begin_exports
#include "weft/runtime/fiber/channel.h"
#include "weft/runtime/fiber/fiber.h"
#include "weft/runtime/fiber/mutex.h"
#include "weft/runtime/fiber/runtime.h"
#include "weft/runtime/fiber/spawn.h"
#include "weft/runtime/fiber/task_group.h"
#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/platform/atomic.h"
#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/error.h"
// IWYU pragma: end_exports
