#include "weft/runtime/io/socket.h"

#include <algorithm>
#include <limits>

#include "weft/runtime/fiber/this_fiber.h"

namespace weft::detail {

Result<> Socket::set_send_buffer_size(std::size_t size) {
  return set(SocketOption::send_buffer, size);
}

Result<> Socket::set_recv_buffer_size(std::size_t size) {
  return set(SocketOption::recv_buffer, size);
}

Result<> Socket::set(SocketOption option, std::uint64_t value) {
  const auto bounded = std::min<std::uint64_t>(value, std::numeric_limits<int>::max());
  return with_number(
      [&](int number) { return backend().set_option(number, option, static_cast<int>(bounded)); });
}

Result<Address> Socket::address_of(End end) const {
  return with_number([end](int number) { return backend().address_of(number, end); });
}

Result<Descriptor::Owner> open_socket(Protocol protocol, Address::Family family) {
  const Result<int> number = backend().open_socket(protocol, family);
  if (!number) return failure(number.error());
  return Descriptor::adopt(*number);
}

Result<Descriptor::Owner> open_bound(Protocol protocol, const Binding& binding, Site site) {
  if (!may_start_io(this_thread())) return failure(Error::cancelled);
  auto socket = open_socket(protocol, binding.address.family);
  if (!socket) return socket;
  step(Action::listen, socket->get(), site);
  if (const Result<> bound = backend().bind((*socket)->number(), binding); !bound) {
    return failure(bound.error());
  }
  return socket;
}

}  // namespace weft::detail
