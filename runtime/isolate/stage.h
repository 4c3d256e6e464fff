// I/O for isolates. A handler stages operations, and they start when it returns wait_io or
// wait_io_or_message; returning anything else crashes the isolate. Each completes as a message
// that carries its tag, and the isolate must have a handler for that.
//
// An isolate may have 8 pending. Staging fails with Error::too_many_operations, with
// Error::pool_exhausted, or with EBADF if the socket is closed.
#pragma once

#include <cstdint>

#include "weft/runtime/isolate/next.h"

namespace weft::stage {

// Completes as Accepted.
[[nodiscard]] Result<> accept(TcpListener& listener, std::uint64_t tag = 0,
                              Site site = Site::current());

// Completes as Connected.
[[nodiscard]] Result<> connect(const Address& address, std::uint64_t tag = 0,
                               Site site = Site::current());

// Completes as Received. No memory is held while it waits.
[[nodiscard]] Result<> recv(TcpStream& stream, std::uint64_t tag = 0, Site site = Site::current());

// Completes as Sent, when all has gone or with the error. If staging fails, `bytes` is untouched.
[[nodiscard]] Result<> send(TcpStream& stream, Buffer&& bytes, std::uint64_t tag = 0,
                            Site site = Site::current());

}  // namespace weft::stage
