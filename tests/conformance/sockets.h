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

inline std::string read_to_end(StreamSocket& stream) {
  std::string text;
  for (Buffer bytes; !(bytes = stream.recv().value()).empty();) text += bytes.text();
  return text;
}

inline std::string read_exactly(StreamSocket& stream, std::size_t size) {
  std::string text(size, '\0');
  for (std::span<char> rest = text; !rest.empty();) {
    const std::size_t count = stream.recv(rest).value();
    if (count == 0) break;
    rest = rest.subspan(count);
  }
  return text;
}

// Lets what has been sent arrive. On the kernel's loopback it has by the time that the send
// returns.
inline void settle() { EXPECT_OK(sleep(6ms)); }

// Returns once the connection is over, without taking its error.
inline void await_reset(const TcpStream& stream) {
  while (stream.peer_address()) EXPECT_OK(sleep(100us));
}

inline std::string numbers_up_to(std::size_t size) {
  std::string text;
  for (int i = 0; text.size() < size; ++i) text += std::to_string(i);
  return text;
}

// More than the buffers of a connection hold, on either backend.
inline constexpr std::size_t kTooMuch = std::size_t{32} * 1024 * 1024;

}  // namespace weft::conformance
