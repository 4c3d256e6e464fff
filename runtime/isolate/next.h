// What a handler returns, and the messages that Weft itself sends.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "weft/runtime/isolate/completions.h"
#include "weft/runtime/isolate/id.h"

namespace weft {

enum class [[nodiscard]] Next : std::uint8_t {
  wait_message,
  done,
  yield,
  wait_io,
  wait_io_or_message,
  wait_reply,
  crash
};

// Wait for mail, a timer, or the completion of I/O from an earlier turn. A handler that returns
// nothing means this.
inline constexpr Next wait_message = Next::wait_message;
// End normally.
inline constexpr Next done = Next::done;
// Let other isolates run, and then handle Resume. At most one message comes in between.
inline constexpr Next yield_turn = Next::yield;
// Start the staged I/O, and hold back mail and timers until a completion, a Reply or Shutdown has
// been handled.
inline constexpr Next wait_io = Next::wait_io;
// Start the staged I/O, and take mail and timers too.
inline constexpr Next wait_io_or_message = Next::wait_io_or_message;

// The same as wait_io, for an isolate that has made a call and staged nothing.
inline constexpr Next wait_reply = Next::wait_reply;

// End abnormally: `return weft::crash("why");`. The reason is copied.
Next crash(std::string_view reason);

struct Resume {};

// A drain has begun, or the isolate's supervisor is stopping it. It comes at most once, ahead of
// all mail. From then on the isolate may start I/O even during a drain, and should end soon.
struct Shutdown {};

enum class Exit : std::uint8_t {
  unknown,  // It had ended before the monitor reached it.
  finished,
  crashed,
  stopped,  // From outside: by its supervisor, a drain's deadline or the shutdown.
};

// What a monitor hears.
struct Ended {
  IsolateId isolate;  // Empty for a fiber.
  Exit exit = Exit::unknown;
  std::string reason;  // Of a crash.
  std::uint64_t tag = 0;
};

// The answer to Handle::notify_when_room().
struct Room {
  IsolateId target;
};

}  // namespace weft
