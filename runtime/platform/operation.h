#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "weft/runtime/platform/address.h"
#include "weft/runtime/platform/buffer.h"

namespace weft::detail {

// One I/O operation, of a fiber or an isolate. Its owner keeps it, and the memory that it names,
// alive and in place from submission until it is reaped.
struct Operation {
  enum class Kind : std::uint8_t {
    accept,       // Result: the new descriptor.
    connect,      // To `address`.
    recv,         // Into `destination`. Result: the count, 0 at the end of the stream.
    recv_buffer,  // Into memory of the backend's, which it leaves in `buffer`.
    send,         // From `source`. Result: the count, which may be short.
  };

  Kind kind{};
  int descriptor = -1;
  std::span<std::byte> destination;
  std::span<const std::byte> source;
  Buffer buffer;
  Address address;

  int result = 0;  // Or a negated errno.
  void (*on_complete)(Operation&) = nullptr;

  // The worker's.
  Operation* next_in_flight = nullptr;
  Operation* previous_in_flight = nullptr;
  bool is_withdrawn = false;  // It has been told to cancel.

  // The backend's, while it has the operation.
  Operation* next = nullptr;
  Operation* previous = nullptr;
  std::uint8_t stage = 0;
  bool is_cancelled = false;
  bool was_started = false;
};

}  // namespace weft::detail
