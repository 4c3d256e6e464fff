// Sockets, files, name lookup and signals.
#pragma once

// IWYU pragma: begin_exports
#include "weft/runtime/io/accept_each.h"
#include "weft/runtime/io/directory.h"
#include "weft/runtime/io/file.h"
#include "weft/runtime/io/lookup.h"
#include "weft/runtime/io/signals.h"
#include "weft/runtime/io/tcp.h"
#include "weft/runtime/io/udp.h"
#include "weft/runtime/io/unix.h"
#include "weft/runtime/platform/address.h"
#include "weft/runtime/platform/buffer.h"
// IWYU pragma: end_exports
