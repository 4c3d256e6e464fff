// Fibers, the runtime that runs them, and what they synchronise with.
#pragma once

// IWYU pragma: begin_exports
#include "weft/runtime/fiber/blocking.h"
#include "weft/runtime/fiber/channel.h"
#include "weft/runtime/fiber/condition_variable.h"
#include "weft/runtime/fiber/event.h"
#include "weft/runtime/fiber/fiber.h"
#include "weft/runtime/fiber/fiber_local.h"
#include "weft/runtime/fiber/mutex.h"
#include "weft/runtime/fiber/registry.h"
#include "weft/runtime/fiber/remote.h"
#include "weft/runtime/fiber/runtime.h"
#include "weft/runtime/fiber/select.h"
#include "weft/runtime/fiber/semaphore.h"
#include "weft/runtime/fiber/spawn.h"
#include "weft/runtime/fiber/task_group.h"
#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/platform/atomic.h"
#include "weft/runtime/platform/checks.h"
#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/log.h"
#include "weft/runtime/platform/node_local.h"
#include "weft/runtime/platform/random.h"
// IWYU pragma: end_exports
