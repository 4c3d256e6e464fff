#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "weft/runtime/platform/address.h"
#include "weft/runtime/platform/bytes.h"

namespace weft {

// How to open a file. It can always be read.
struct FileOptions {
  bool write = false;      // Each of the next three implies it.
  bool create = false;     // If there is none.
  bool exclusive = false;  // Create it, and fail with EEXIST if there is one.
  bool truncate = false;
  // O_DIRECT: offsets, sizes and memory must be aligned, as Buffer::aligned() says.
  bool direct = false;
  // O_DSYNC: a write ends only when it is durable, and may fail as a sync does.
  bool sync_writes = false;
};

namespace detail {

// A longer read, write, send or receive is short.
inline constexpr std::size_t kLongestTransfer = std::size_t{1} << 30U;

constexpr bool creates(const FileOptions& options) { return options.create || options.exclusive; }
constexpr bool writes(const FileOptions& options) {
  return options.write || options.truncate || creates(options);
}

// What an I/O operation is to do. Unless stated, its result is 0.
struct Command {
  enum class Kind : std::uint8_t {
    // On a socket.
    accept,        // Result: the new descriptor.
    connect,       // To `path` if there is one, or else to `address`.
    recv,          // Into `destination`. Result: the count, 0 at the end of the stream.
    recv_buffer,   // The same, into memory of the backend's, which it leaves in `buffer`.
    recv_from,     // Into `destination`, setting `address`. Result: the datagram's full size.
    send,          // From `source` and then `more`. Result: the count, which may be short.
    send_to,       // From `source`, to `address`.
    await_signal,  // Result: its number.

    // On a file.
    read,    // Into `destination`, from `offset`. Result: the count.
    write,   // From `source`, at `offset`. Result: the count, which may be short.
    append,  // The same, at the end.
    sync,
    sync_data,
    truncate,  // To `length`.
    allocate,  // `length` bytes from `offset`.
    size,      // Sets `length`.

    // On `path`, with no descriptor.
    open,        // With `options`. Result: the new descriptor.
    rename,      // To `new_path`.
    rename_new,  // The same, unless that exists.
    remove_file,
    make_directory,
    remove_directory,
    sync_directory,
    list_directory,  // Leaves the names in `buffer`, each ended by a zero byte.
    look_up,         // `path` is a host. Leaves an array of Address in `buffer`.
  };

  bool is_on_socket() const { return kind < Kind::read; }
  bool is_on_path() const { return kind >= Kind::open; }

  Kind kind{};
  bool transfers_all = false;  // The runtime goes on after a short send or write.
  FileOptions options;
  Address address;
  std::span<std::byte> destination;
  std::span<const std::byte> source;
  std::span<const Bytes> more;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  // By the time that the backend sees these, a zero byte follows each.
  std::string_view path;
  std::string_view new_path;
};

// One I/O operation, of a fiber or an isolate. Its owner keeps it, and the memory that it names,
// alive and in place from submission until it is reaped.
struct Operation : Command {
  int descriptor = -1;
  int result = 0;  // Or a negated errno or Error.
  Buffer buffer;
  void (*on_complete)(Operation&) = nullptr;

  // The worker's.
  Operation* next_in_flight = nullptr;
  Operation* previous_in_flight = nullptr;
  bool is_withdrawn = false;  // It has been told to cancel.

  // The backend's, while it has the operation.
  std::uint8_t stage = 0;
  bool is_cancelled = false;
  bool was_started = false;
  Operation* next = nullptr;
  Operation* previous = nullptr;
  void* attachment = nullptr;
};

}  // namespace detail
}  // namespace weft
