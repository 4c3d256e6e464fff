#pragma once

#include "weft/examples/kv/member.h"

namespace kv {

// Answers one client's commands, in order, until it leaves. A cancel lets those that have been read
// finish.
void serve_client(Member& member, weft::TcpStream stream);

}  // namespace kv
