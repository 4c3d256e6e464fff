#pragma once

#include "weft/props/cluster.h"
#include "weft/props/property.h"
#include "weft/tests/harness/find.h"
#include "weft/tests/support/matchers.h"

namespace weft::props {

inline constexpr std::uint16_t kPort = 7000;

inline void sleep_for_ever() { std::ignore = sleep({}); }

// Longer than any latency.
inline void settle() { sleep(200ms).value(); }

// Returns when the listener fails. `serve` gets each connection, on a fiber of its own.
template <class Serve>
void accept_all(Serve serve) {
  TcpListener listener = TcpListener::listen(Address::any(kPort)).value();
  while (Result<TcpStream> stream = listener.accept()) spawn(serve, std::move(*stream)).value();
}

inline void echo_server() {
  accept_all([](TcpStream stream) {
    for (Result<Buffer> bytes;
         (bytes = stream.recv()) && !bytes->empty() && stream.send_all(*bytes);) {
    }
  });
}

// Waits for the node to listen.
inline TcpStream dial(const Node& node) {
  for (;; sleep(1ms).value()) {
    if (Result<TcpStream> stream = TcpStream::connect(node.address(kPort)))
      return std::move(*stream);
  }
}

// One byte there and back. The end of the stream is Error::closed.
inline Result<> ping(TcpStream& stream, Deadline deadline = {}) {
  if (const Result<std::size_t> sent = stream.send("x", deadline); !sent)
    return std::unexpected(sent.error());
  const Result<Buffer> bytes = stream.recv(deadline);
  if (!bytes) return std::unexpected(bytes.error());
  return bytes->empty() ? Result<>(std::unexpect, Error::closed) : Result<>();
}

}  // namespace weft::props
