// A chat server: each line that a client sends goes to all, and "/add 1 2" asks a bot.
#pragma once

#include "weft/runtime/io.h"
#include "weft/runtime/isolate.h"
#include "weft/runtime/supervision.h"

namespace chat {

// Boot with the first, and supervise the second. The listener must outlive the tree.
weft::IsolateSpec isolate_spec();
weft::SupervisorSpec tree(weft::TcpListener& listener);

}  // namespace chat
