// Sockets.
#pragma once

// IWYU pragma: begin_exports
#include "weft/runtime/io/tcp.h"
#include "weft/runtime/platform/address.h"
#include "weft/runtime/platform/buffer.h"
// IWYU pragma: end_exports
