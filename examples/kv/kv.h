// A durable, replicated key-value store that speaks the Redis protocol. docs/kv.md describes it.
#pragma once

#include "weft/examples/kv/log_file.h"
#include "weft/examples/kv/raft.h"

namespace kv {

// Runs one member, in a runtime with one worker, until SIGTERM or SIGINT. Throws Malformed if its
// log is damaged, and std::system_error if its disk fails or it cannot listen.
void serve(const Settings& settings, Raft& raft, LogFile& log);

}  // namespace kv
