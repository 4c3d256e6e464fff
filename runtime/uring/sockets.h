// The backend's calls on sockets that never wait.
#pragma once

#include "weft/runtime/platform/backend.h"

namespace weft::uring {

Result<int> open_socket(detail::Protocol protocol, Address::Family family);
Result<> bind(int socket, const detail::Binding& binding);
Result<> set_peer(int socket, const Address& address);
Result<> set_option(int socket, detail::SocketOption option, int value);
Result<Address> address_of(int socket, detail::End end);
Result<> shutdown(int socket, detail::Shut how);

}  // namespace weft::uring
