// Unix stream sockets. A path has at most 107 bytes.
#pragma once

#include <string_view>

#include "weft/runtime/io/stream.h"

namespace weft {

class UnixStream : public StreamSocket {
 public:
  using StreamSocket::StreamSocket;

  [[nodiscard]] static Result<UnixStream> connect(std::string_view path, Deadline deadline = {},
                                                  Site site = Site::current());
};

class UnixListener : public detail::Socket {
 public:
  using Socket::Socket;

  // Makes a file at `path`, which outlasts the listener: while it is there, this fails with
  // EADDRINUSE. Any thread may call it, also before a run.
  [[nodiscard]] static Result<UnixListener> listen(std::string_view path,
                                                   int backlog = ListenOptions().backlog,
                                                   Site site = Site::current());

  [[nodiscard]] Result<UnixStream> accept(Deadline deadline = {}, Site site = Site::current());
};

}  // namespace weft
