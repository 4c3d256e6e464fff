// What a handler returns, and the messages that Weft itself sends.
#pragma once

#include <cstdint>
#include <string_view>

#include "weft/runtime/io/tcp.h"
#include "weft/runtime/isolate/id.h"

namespace weft {

enum class [[nodiscard]] Next : std::uint8_t {
  wait_message,
  done,
  yield,
  wait_io,
  wait_io_or_message,
  crash
};

// Wait for mail, a timer, or the completion of I/O from an earlier turn. A handler that returns
// nothing means this.
inline constexpr Next wait_message = Next::wait_message;
// End normally.
inline constexpr Next done = Next::done;
// Let other isolates run, and then handle Resume. At most one message comes in between.
inline constexpr Next yield_turn = Next::yield;
// Start the staged I/O, and take only completions until one of them says otherwise.
inline constexpr Next wait_io = Next::wait_io;
// Start the staged I/O, and take mail and timers too.
inline constexpr Next wait_io_or_message = Next::wait_io_or_message;

// End abnormally: `return weft::crash("why");`. The reason is copied.
Next crash(std::string_view reason);

struct Resume {};

// The answer to Handle::notify_when_room().
struct Room {
  IsolateId target;
};

// Completions of staged I/O. Each has the tag that it was staged with.

struct Accepted {
  Result<TcpStream> stream;
  std::uint64_t tag;
};

struct Connected {
  Result<TcpStream> stream;
  std::uint64_t tag;
};

// The bytes go with the message, unless they are moved out. Empty is the end of the stream.
struct Received {
  Result<Buffer> bytes;
  std::uint64_t tag;
};

// Without an error, all was sent.
struct Sent {
  std::error_code error;
  std::size_t count;
  std::uint64_t tag;
};

}  // namespace weft
