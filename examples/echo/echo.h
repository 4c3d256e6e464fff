// An echo server, in two styles. It knows nothing of which backend it runs on.
#pragma once

#include "weft/runtime/fiber.h"
#include "weft/runtime/io.h"
#include "weft/runtime/isolate.h"

namespace echo {

// These run on a fiber, and return when the listener is closed or the fiber is cancelled.

// One fiber for each connection.
void serve_with_fibers(weft::TcpListener& listener);

// One isolate for each connection, on each shard in turn. The runtime must have been booted with
// isolate_spec().
void serve_with_isolates(weft::TcpListener& listener);
weft::IsolateSpec isolate_spec();

}  // namespace echo
