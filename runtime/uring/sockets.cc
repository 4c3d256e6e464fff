#include "weft/runtime/uring/sockets.h"

#include <netinet/tcp.h>
#include <unistd.h>

#include "weft/runtime/uring/socket_address.h"

namespace weft::uring {
namespace {

using detail::failure;
using detail::from_errno;
using detail::Protocol;

Result<> check(long result) {
  if (result < 0) return failure(from_errno(errno));
  return {};
}

template <class T>
Result<> set(int socket, int level, int option, const T& value) {
  return check(setsockopt(socket, level, option, &value, sizeof value));
}

Result<> set_keep_alive(int socket, int seconds) {
  if (seconds == 0) return set(socket, SOL_SOCKET, SO_KEEPALIVE, 0);
  Result<> result = set(socket, IPPROTO_TCP, TCP_KEEPIDLE, seconds);
  if (result) result = set(socket, IPPROTO_TCP, TCP_KEEPINTVL, seconds);
  if (result) result = set(socket, IPPROTO_TCP, TCP_KEEPCNT, detail::kKeepAliveProbes);
  return result ? set(socket, SOL_SOCKET, SO_KEEPALIVE, 1) : result;
}

}  // namespace

Result<int> open_socket(Protocol protocol, Address::Family family) {
  const bool is_v6 = family == Address::Family::v6;
  const int internet = is_v6 ? AF_INET6 : AF_INET;
  const int socket =
      ::socket(protocol == Protocol::unix_stream ? AF_UNIX : internet,
               (protocol == Protocol::udp ? SOCK_DGRAM : SOCK_STREAM) | SOCK_CLOEXEC, 0);
  if (socket < 0) return failure(from_errno(errno));
  Result<> result;
  // Accepted sockets inherit it from their listener.
  if (protocol == Protocol::tcp) result = set(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  if (result && is_v6) result = set(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (result) return socket;
  close(socket);
  return failure(result.error());
}

Result<> bind(int socket, const detail::Binding& binding) {
  SocketAddress local(binding.address, binding.path);
  Result<> result;
  if (binding.options.reuse_address) result = set(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (result && binding.options.reuse_port) result = set(socket, SOL_SOCKET, SO_REUSEPORT, 1);
  if (result) result = check(::bind(socket, local.get(), local.size));
  return result && binding.listens ? check(listen(socket, binding.options.backlog)) : result;
}

Result<> set_peer(int socket, const Address& address) {
  SocketAddress peer(address);
  return check(connect(socket, peer.get(), peer.size));
}

Result<> set_option(int socket, detail::SocketOption option, int value) {
  switch (option) {
    case detail::SocketOption::no_delay:
      return set(socket, IPPROTO_TCP, TCP_NODELAY, value);
    case detail::SocketOption::keep_alive:
      return set_keep_alive(socket, value);
    case detail::SocketOption::send_buffer:
      return set(socket, SOL_SOCKET, SO_SNDBUF, value);
    case detail::SocketOption::recv_buffer:
      return set(socket, SOL_SOCKET, SO_RCVBUF, value);
    case detail::SocketOption::reset_on_close:
      return set(socket, SOL_SOCKET, SO_LINGER, linger{.l_onoff = value, .l_linger = 0});
  }
  std::unreachable();
}

Result<Address> address_of(int socket, detail::End end) {
  SocketAddress found;
  const auto ask = end == detail::End::local ? getsockname : getpeername;
  if (ask(socket, found.get(), &found.size) < 0) return failure(from_errno(errno));
  return SocketAddress::to_address(*found.get());
}

Result<> shutdown(int socket, detail::Shut how) {
  if (how == detail::Shut::reset) {
    const sockaddr nobody{.sa_family = AF_UNSPEC};
    return check(connect(socket, &nobody, sizeof nobody));
  }
  if (how == detail::Shut::both) return check(::shutdown(socket, SHUT_RDWR));
  return check(::shutdown(socket, how == detail::Shut::send ? SHUT_WR : SHUT_RD));
}

}  // namespace weft::uring
