// TCP sockets. They are move-only owners, and may move between fibers, isolates and workers.
//
// The calls that wait are for fibers; isolates stage theirs (isolate/stage.h). Each fails with
// Linux's errno, Error::closed, Error::cancelled or Error::timed_out, and an interrupted call loses
// no byte and no connection. One receive and one send may be in flight at a time.
#pragma once

#include <expected>

#include "weft/runtime/io/bytes.h"
#include "weft/runtime/io/descriptor.h"
#include "weft/runtime/platform/address.h"
#include "weft/runtime/platform/clock.h"

namespace weft {
namespace detail {

class Socket {
 public:
  Socket() = default;
  explicit Socket(Descriptor::Owner descriptor) : descriptor_(std::move(descriptor)) {}

  // Calls that are waiting on the socket, and later ones, fail with Error::closed. Destroying the
  // socket closes it too.
  void close(Site site = Site::current());

  [[nodiscard]] Result<Address> local_address() const;

  friend Descriptor* descriptor_of(const Socket& socket) { return socket.descriptor_.get(); }

 protected:
  Descriptor::Owner descriptor_;
};

Result<Descriptor::Owner> open_socket(const Address& address);

}  // namespace detail

// Why send_all() stopped, and how many bytes had gone by then.
struct PartialSend {
  std::error_code code;
  std::size_t sent;
};

// A connection, with TCP_NODELAY set.
class TcpStream : public detail::Socket {
 public:
  using Socket::Socket;

  [[nodiscard]] static Result<TcpStream> connect(const Address& address, Deadline deadline = {},
                                                 Site site = Site::current());

  // Waits for some bytes, and returns how many. 0 is the end of the stream.
  [[nodiscard]] Result<std::size_t> recv(WritableBytes into, Deadline deadline = {},
                                         Site site = Site::current());

  // The same, with no memory held while it waits. An empty Buffer is the end of the stream.
  [[nodiscard]] Result<Buffer> recv(Deadline deadline = {}, Site site = Site::current());

  // Waits until some of the bytes have gone, and returns how many.
  [[nodiscard]] Result<std::size_t> send(Bytes bytes, Deadline deadline = {},
                                         Site site = Site::current());

  [[nodiscard]] std::expected<void, PartialSend> send_all(Bytes bytes, Deadline deadline = {},
                                                          Site site = Site::current());

  // Ends the stream that we send. The peer can still send to us.
  [[nodiscard]] Result<> shutdown_send(Site site = Site::current());
};

class TcpListener : public detail::Socket {
 public:
  using Socket::Socket;

  // It does not wait, so any thread may call it, also before a run. The address may be reused as
  // soon as an earlier listener has closed.
  [[nodiscard]] static Result<TcpListener> listen(const Address& address, int backlog = 4096,
                                                  Site site = Site::current());

  [[nodiscard]] Result<TcpStream> accept(Deadline deadline = {}, Site site = Site::current());
};

}  // namespace weft
