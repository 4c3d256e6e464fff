#include "weft/runtime/io/tcp.h"

#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/io/fiber_request.h"

namespace weft {

using namespace detail;
using Kind = Operation::Kind;

void Socket::close(Site site) {
  if (!descriptor_) return;
  step(Action::close, descriptor_.get(), site);
  descriptor_->close();
}

Result<Address> Socket::local_address() const {
  const Descriptor::Use use = Descriptor::use(descriptor_.get());
  if (!use) return failure(Error::closed);
  return backend().local_address(use->number());
}

Result<Descriptor::Owner> detail::open_socket(const Address& address) {
  const Result<int> number = backend().open_socket(address.family);
  if (!number) return failure(number.error());
  return Descriptor::adopt(*number);
}

Result<TcpStream> TcpStream::connect(const Address& address, Deadline deadline, Site site) {
  auto socket = open_socket(address);
  if (!socket) return failure(socket.error());
  FiberRequest request(Kind::connect, socket->get(), site);
  request.address = address;
  if (const Result<> done = request.perform(deadline); !done) return failure(done.error());
  return TcpStream(std::move(*socket));
}

Result<std::size_t> TcpStream::recv(WritableBytes into, Deadline deadline, Site site) {
  if (into.empty()) return failure(from_errno(EINVAL));  // Or 0 would be no sign of the end.
  FiberRequest request(Kind::recv, descriptor_.get(), site);
  request.destination = into;
  if (const Result<> done = request.perform(deadline); !done) return failure(done.error());
  return request.result;
}

Result<Buffer> TcpStream::recv(Deadline deadline, Site site) {
  FiberRequest request(Kind::recv_buffer, descriptor_.get(), site);
  if (const Result<> done = request.perform(deadline); !done) return failure(done.error());
  return std::move(request.buffer);
}

Result<std::size_t> TcpStream::send(Bytes bytes, Deadline deadline, Site site) {
  FiberRequest request(Kind::send, descriptor_.get(), site);
  request.source = bytes;
  if (const Result<> done = request.perform(deadline); !done) return failure(done.error());
  return request.sent;
}

std::expected<void, PartialSend> TcpStream::send_all(Bytes bytes, Deadline deadline, Site site) {
  FiberRequest request(Kind::send, descriptor_.get(), site);
  request.source = bytes;
  request.sends_all = true;
  if (const Result<> done = request.perform(deadline); !done) {
    return std::unexpected(PartialSend{done.error(), request.sent});
  }
  return {};
}

Result<> TcpStream::shutdown_send(Site site) {
  step(Action::shutdown, descriptor_.get(), site);
  const Descriptor::Use use = Descriptor::use(descriptor_.get());
  if (!use) return failure(Error::closed);
  return backend().shutdown(use->number(), Shut::write);
}

Result<TcpListener> TcpListener::listen(const Address& address, int backlog, Site site) {
  if (!may_start_io(this_thread())) return failure(Error::cancelled);
  auto socket = open_socket(address);
  if (!socket) return failure(socket.error());
  step(Action::listen, socket->get(), site);
  if (const Result<> done = backend().listen((*socket)->number(), address, backlog); !done) {
    return failure(done.error());
  }
  return TcpListener(std::move(*socket));
}

Result<TcpStream> TcpListener::accept(Deadline deadline, Site site) {
  FiberRequest request(Kind::accept, descriptor_.get(), site);
  if (const Result<> done = request.perform(deadline); !done) return failure(done.error());
  return TcpStream(Descriptor::adopt(request.result));
}

}  // namespace weft
