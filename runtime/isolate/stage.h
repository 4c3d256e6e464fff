// I/O for isolates. A handler passes *this and stages operations, and they start when it returns
// wait_io or wait_io_or_message; returning anything else crashes the isolate. Each does what the
// fibers' call of that name does, and completes as the message that is named here.
//
// An isolate may have 8 pending. Staging fails with Error::too_many_operations, with
// Error::pool_exhausted, with EBADF if the socket or file is closed, with EINVAL or ENAMETOOLONG
// for a path or offset that cannot be, or with Error::cancelled during a drain until the isolate
// has had Shutdown. Buffers are then untouched.
#pragma once

#include <cstdint>

#include "weft/runtime/io/lookup.h"
#include "weft/runtime/isolate/stager.h"

namespace weft::stage {

// Streams.

template <class Self>
[[nodiscard]] Result<> accept(Self& self, TcpListener& listener, std::uint64_t tag = 0,
                              Site site = Site::current()) {
  return detail::Stager::of<Accepted>(self, tag, site)
      .stage({.kind = detail::Command::Kind::accept}, descriptor_of(listener));
}

template <class Self>
[[nodiscard]] Result<> accept(Self& self, UnixListener& listener, std::uint64_t tag = 0,
                              Site site = Site::current()) {
  return detail::Stager::of<UnixAccepted>(self, tag, site)
      .stage({.kind = detail::Command::Kind::accept}, descriptor_of(listener));
}

template <class Self>
[[nodiscard]] Result<> connect(Self& self, const Address& address, std::uint64_t tag = 0,
                               Site site = Site::current()) {
  return detail::Stager::of<Connected>(self, tag, site).connect(detail::Dial::to(address));
}

template <class Self>
[[nodiscard]] Result<> connect_unix(Self& self, std::string_view path, std::uint64_t tag = 0,
                                    Site site = Site::current()) {
  return detail::Stager::of<UnixConnected>(self, tag, site).connect(detail::Dial::to(path));
}

// No memory is held while it waits.
template <class Self>
[[nodiscard]] Result<> recv(Self& self, StreamSocket& stream, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<Received>(self, tag, site)
      .stage({.kind = detail::Command::Kind::recv_buffer}, descriptor_of(stream));
}

// `room` comes back, cut to what arrived.
template <class Self>
[[nodiscard]] Result<> recv(Self& self, StreamSocket& stream, Buffer&& room, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<Received>(self, tag, site)
      .stage({.kind = detail::Command::Kind::recv, .destination = room.bytes()},
             descriptor_of(stream), room);
}

// These two complete when all has gone, or with the error.
template <class Self>
[[nodiscard]] Result<> send(Self& self, StreamSocket& stream, Buffer&& bytes, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<Sent>(self, tag, site)
      .stage({.kind = detail::Command::Kind::send, .transfers_all = true, .source = bytes.bytes()},
             descriptor_of(stream), bytes);
}

template <class Self>
[[nodiscard]] Result<> send(Self& self, StreamSocket& stream, std::vector<Buffer>&& pieces,
                            std::uint64_t tag = 0, Site site = Site::current()) {
  return detail::Stager::of<Sent>(self, tag, site).send(descriptor_of(stream), pieces);
}

// Datagrams.

// `room` comes back, cut to what arrived.
template <class Self>
[[nodiscard]] Result<> recv(Self& self, UdpSocket& socket, Buffer&& room, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<ReceivedDatagram>(self, tag, site)
      .stage({.kind = detail::Command::Kind::recv_from, .destination = room.bytes()},
             descriptor_of(socket), room);
}

template <class Self>
[[nodiscard]] Result<> send(Self& self, UdpSocket& socket, Buffer&& bytes, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<Sent>(self, tag, site)
      .stage({.kind = detail::Command::Kind::send, .transfers_all = true, .source = bytes.bytes()},
             descriptor_of(socket), bytes);
}

template <class Self>
[[nodiscard]] Result<> send_to(Self& self, UdpSocket& socket, Buffer&& bytes,
                               const Address& address, std::uint64_t tag = 0,
                               Site site = Site::current()) {
  return detail::Stager::of<Sent>(self, tag, site)
      .stage({.kind = detail::Command::Kind::send_to,
              .transfers_all = true,
              .address = address,
              .source = bytes.bytes()},
             descriptor_of(socket), bytes);
}

// Names and signals.

template <class Self>
[[nodiscard]] Result<> look_up_host(Self& self, std::string_view host, std::uint16_t port,
                                    std::uint64_t tag = 0, Site site = Site::current()) {
  return detail::Stager::of<LookedUp>(self, tag, site).stage(detail::lookup_of(host, port));
}

template <class Self>
[[nodiscard]] Result<> wait(Self& self, Signals& signals, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<Signalled>(self, tag, site)
      .stage({.kind = detail::Command::Kind::await_signal}, descriptor_of(signals));
}

}  // namespace weft::stage
