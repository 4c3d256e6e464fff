#include "weft/runtime/io/stream.h"

#include "weft/runtime/io/perform.h"

namespace weft {

using namespace detail;
using Kind = Command::Kind;

Result<std::size_t> StreamSocket::recv(WritableBytes into, Deadline deadline, Site site) {
  return perform({.kind = Kind::recv, .destination = into}, descriptor_of(*this), deadline, site,
                 kCount);
}

Result<Buffer> StreamSocket::recv(Deadline deadline, Site site) {
  return perform({.kind = Kind::recv_buffer}, descriptor_of(*this), deadline, site,
                 [](Request& done) { return std::move(done.buffer); });
}

Result<std::size_t> StreamSocket::send(Bytes bytes, Deadline deadline, Site site) {
  return perform({.kind = Kind::send, .source = bytes}, descriptor_of(*this), deadline, site,
                 kCount);
}

[[gnu::always_inline]] inline SendResult StreamSocket::send_pieces(Bytes first,
                                                                   std::span<const Bytes> more,
                                                                   Deadline deadline, Site site) {
  FiberRequest request({.kind = Kind::send, .transfers_all = true, .source = first, .more = more},
                       descriptor_of(*this), site);
  if (const Result<> done = request.perform(deadline); !done) {
    return std::unexpected(PartialSend{done.error(), request.transferred});
  }
  return {};
}

SendResult StreamSocket::send_all(Bytes bytes, Deadline deadline, Site site) {
  return send_pieces(bytes, {}, deadline, site);
}

SendResult StreamSocket::send_all(std::span<const Bytes> pieces, Deadline deadline, Site site) {
  return send_pieces("", pieces, deadline, site);
}

Result<> StreamSocket::shutdown_send(Site site) { return shutdown(Shut::send, site); }

Result<> StreamSocket::shutdown_recv(Site site) { return shutdown(Shut::recv, site); }

Result<> StreamSocket::shutdown(Shut how, Site site) {
  step(Action::shutdown, descriptor_of(*this), site);
  return with_number([how](int number) { return backend().shutdown(number, how); });
}

std::error_code detail::check_socket_path(std::string_view path) {
  if (path.empty()) return from_errno(ENOENT);
  return path.size() > kLongestSocketPath ? from_errno(ENAMETOOLONG) : check_path(path);
}

Result<Dial> Dial::to(const Address& address) {
  auto socket = open_socket(Protocol::tcp, address.family);
  if (!socket) return failure(socket.error());
  return Dial{std::move(*socket), {.kind = Kind::connect, .address = address}};
}

Result<Dial> Dial::to(std::string_view path) {
  if (const std::error_code error = check_socket_path(path)) return failure(error);
  auto socket = open_socket(Protocol::unix_stream);
  if (!socket) return failure(socket.error());
  return Dial{std::move(*socket), {.kind = Kind::connect, .path = path}};
}

Result<Descriptor::Owner> detail::connect(Result<Dial> dial, Deadline deadline, Site site) {
  if (!dial) return failure(dial.error());
  return perform(dial->command, dial->socket.get(), deadline, site,
                 [&](const Request& /*done*/) { return std::move(dial->socket); });
}

Result<Descriptor::Owner> detail::accept(const Socket& listener, Deadline deadline, Site site) {
  return perform({.kind = Kind::accept}, descriptor_of(listener), deadline, site,
                 &Request::adopt_result);
}

}  // namespace weft
