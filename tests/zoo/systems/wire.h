// Plain structs as bytes and as datagrams.
#pragma once

#include <array>
#include <bit>

#include "weft/runtime/io.h"

namespace weft::zoo {

template <class T>
using Encoded = std::array<std::byte, sizeof(T)>;

template <class T>
Encoded<T> encode(const T& value) {
  return std::bit_cast<Encoded<T>>(value);
}

template <class Message>
Result<Message> receive(UdpSocket& socket, Deadline deadline = {}, Site site = Site::current()) {
  Encoded<Message> bytes{};
  const Result<Datagram> datagram = socket.recv(bytes, deadline, site);
  if (!datagram) return std::unexpected(datagram.error());
  return std::bit_cast<Message>(bytes);
}

}  // namespace weft::zoo
