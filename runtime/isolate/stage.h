// I/O for isolates. A handler passes *this and stages operations, and they start when it returns
// wait_io or wait_io_or_message; returning anything else crashes the isolate. Each completes as a
// message that carries its tag.
//
// An isolate may have 8 pending. Staging fails with Error::too_many_operations, with
// Error::pool_exhausted, with EBADF if the socket is closed, or with Error::cancelled during a
// drain until the isolate has had Shutdown.
#pragma once

#include <cstdint>

#include "weft/runtime/isolate/envelope.h"

namespace weft {
namespace detail {

// Who stages an operation, and how it is to hear of the completion.
struct Stager {
  template <class Completion, class Self>
  static Stager of(Self& self, std::uint64_t tag, Site site) {
    return {std::addressof(self), handler_for<Self, Completion>(), tag, site};
  }

  Result<> accept(TcpListener& listener) const;
  Result<> connect(const Address& address) const;
  Result<> recv(TcpStream& stream) const;
  Result<> send(TcpStream& stream, Buffer& bytes) const;

  const void* self;
  Envelope::Handler on_completion;
  std::uint64_t tag;
  Site site;
};

}  // namespace detail

namespace stage {

// Completes as Accepted.
template <class Self>
[[nodiscard]] Result<> accept(Self& self, TcpListener& listener, std::uint64_t tag = 0,
                              Site site = Site::current()) {
  return detail::Stager::of<Accepted>(self, tag, site).accept(listener);
}

// Completes as Connected.
template <class Self>
[[nodiscard]] Result<> connect(Self& self, const Address& address, std::uint64_t tag = 0,
                               Site site = Site::current()) {
  return detail::Stager::of<Connected>(self, tag, site).connect(address);
}

// Completes as Received. No memory is held while it waits.
template <class Self>
[[nodiscard]] Result<> recv(Self& self, TcpStream& stream, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<Received>(self, tag, site).recv(stream);
}

// Completes as Sent, when all has gone or with the error. If staging fails, `bytes` is untouched.
template <class Self>
[[nodiscard]] Result<> send(Self& self, TcpStream& stream, Buffer&& bytes, std::uint64_t tag = 0,
                            Site site = Site::current()) {
  return detail::Stager::of<Sent>(self, tag, site).send(stream, bytes);
}

}  // namespace stage
}  // namespace weft
