// The messages in which staged I/O completes. Each has the tag that it was staged with.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "weft/runtime/io/file.h"
#include "weft/runtime/io/signals.h"
#include "weft/runtime/io/tcp.h"
#include "weft/runtime/io/udp.h"
#include "weft/runtime/io/unix.h"

namespace weft {

struct Accepted {
  Result<TcpStream> stream;
  std::uint64_t tag;
};

struct Connected {
  Result<TcpStream> stream;
  std::uint64_t tag;
};

struct UnixAccepted {
  Result<UnixStream> stream;
  std::uint64_t tag;
};

struct UnixConnected {
  Result<UnixStream> stream;
  std::uint64_t tag;
};

// The bytes go with the message, unless they are moved out. Empty is the end of the stream.
struct Received {
  Result<Buffer> bytes;
  std::uint64_t tag;
};

struct ReceivedDatagram {
  Result<Buffer> bytes;
  bool is_truncated;
  Address from;
  std::uint64_t tag;
};

// Without an error, all was sent.
struct Sent {
  std::error_code error;
  std::size_t count;
  std::uint64_t tag;
};

struct Opened {
  Result<File> file;
  std::uint64_t tag;
};

// Shorter than the room at the file's end.
struct FileRead {
  Result<Buffer> bytes;
  std::uint64_t tag;
};

// Without an error, all was written.
struct Written {
  std::error_code error;
  std::size_t count;
  std::uint64_t tag;
};

struct FileSize {
  Result<std::uint64_t> size;
  std::uint64_t tag;
};

struct Listed {
  Result<std::vector<std::string>> names;
  std::uint64_t tag;
};

// Of an operation on a file or a directory that gives no value.
struct Completed {
  std::error_code error;
  std::uint64_t tag;
};

struct LookedUp {
  Result<std::vector<Address>> addresses;
  std::uint64_t tag;
};

struct Signalled {
  Result<int> number;
  std::uint64_t tag;
};

}  // namespace weft
