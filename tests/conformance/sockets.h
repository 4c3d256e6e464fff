#pragma once

#include "weft/runtime/io.h"
#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {

struct Server {
  TcpListener listener = TcpListener::listen(Address::loopback()).value();
  Address address = listener.local_address().value();
};

// Both ends of a connection.
struct Pair {
  explicit Pair(Server&& server = {})
      : near(TcpStream::connect(server.address).value()), far(server.listener.accept().value()) {}

  TcpStream near;
  TcpStream far;
};

inline std::string read_to_end(TcpStream& stream) {
  std::string text;
  for (Buffer bytes; !(bytes = stream.recv().value()).empty();) text += bytes.text();
  return text;
}

inline std::string read_exactly(TcpStream& stream, std::size_t size) {
  std::string text(size, '\0');
  for (std::span<char> rest = text; !rest.empty();) {
    const std::size_t count = stream.recv(rest).value();
    if (count == 0) break;
    rest = rest.subspan(count);
  }
  return text;
}

// More than the buffers of a connection hold, on either backend.
inline constexpr std::size_t kTooMuch = std::size_t{32} * 1024 * 1024;

}  // namespace weft::conformance
