// Contexts: bounded memory for one unit of work, and the values that live in them.
#pragma once

// IWYU pragma: begin_exports
#include "weft/runtime/memory/array.h"
#include "weft/runtime/memory/context.h"
#include "weft/runtime/memory/export.h"
#include "weft/runtime/memory/exporter.h"
#include "weft/runtime/memory/interned.h"
#include "weft/runtime/memory/lease.h"
#include "weft/runtime/memory/map.h"
#include "weft/runtime/memory/open_context.h"
// IWYU pragma: end_exports
