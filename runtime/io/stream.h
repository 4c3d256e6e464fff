#pragma once

#include <expected>
#include <initializer_list>

#include "weft/runtime/io/socket.h"

namespace weft {

using SendResult = std::expected<void, PartialSend>;

// One end of a connection: a TcpStream or a UnixStream, either of which can be moved into it. One
// receive and one send may be in flight at a time.
class StreamSocket : public detail::Socket {
 public:
  using Socket::Socket;

  // Waits for some bytes, and returns how many. 0 is the end of the stream.
  [[nodiscard]] Result<std::size_t> recv(WritableBytes into, Deadline deadline = {},
                                         Site site = Site::current());

  // The same, with no memory held while it waits. An empty Buffer is the end of the stream.
  [[nodiscard]] Result<Buffer> recv(Deadline deadline = {}, Site site = Site::current());

  // Waits until some of the bytes have gone, and returns how many.
  [[nodiscard]] Result<std::size_t> send(Bytes bytes, Deadline deadline = {},
                                         Site site = Site::current());

  [[nodiscard]] SendResult send_all(Bytes bytes, Deadline deadline = {},
                                    Site site = Site::current());

  // Sends the pieces one after the other, without copying them together.
  [[nodiscard]] SendResult send_all(std::span<const Bytes> pieces, Deadline deadline = {},
                                    Site site = Site::current());
  [[nodiscard]] SendResult send_all(std::initializer_list<Bytes> pieces, Deadline deadline = {},
                                    Site site = Site::current()) {
    return send_all(std::span(pieces), deadline, site);
  }

  // Ends the stream that we send. The peer can still send to us.
  [[nodiscard]] Result<> shutdown_send(Site site = Site::current());

  // From now on, a receive that would wait gives 0.
  [[nodiscard]] Result<> shutdown_recv(Site site = Site::current());

 private:
  SendResult send_pieces(Bytes first, std::span<const Bytes> more, Deadline deadline, Site site);
  Result<> shutdown(detail::Shut how, Site site);
};

namespace detail {

// A socket that is yet to connect, and the command that connects it.
struct Dial {
  static Result<Dial> to(const Address& address);
  static Result<Dial> to(std::string_view path);

  Descriptor::Owner socket;
  Command command;
};

// These two make a fiber wait.
Result<Descriptor::Owner> connect(Result<Dial> dial, Deadline deadline, Site site);
Result<Descriptor::Owner> accept(const Socket& listener, Deadline deadline, Site site);

template <class T>
Result<T> wrap(Result<Descriptor::Owner> descriptor) {
  if (!descriptor) return failure(descriptor.error());
  return T(std::move(*descriptor));
}

std::error_code check_socket_path(std::string_view path);

}  // namespace detail
}  // namespace weft
