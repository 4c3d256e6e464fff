#include "weft/examples/echo/echo.h"

#include <chrono>
#include <tuple>

namespace echo {
namespace {

constexpr std::size_t kConnectionsPerShard = 65'536;

// Both styles send all that they have received before they receive again, so at the end of the
// stream nothing is left to send.

void echo_stream(weft::TcpStream stream) {
  for (;;) {
    const weft::Result<weft::Buffer> bytes = stream.recv();
    if (!bytes || bytes->empty() || !stream.send_all(*bytes)) return;
  }
}

struct Connection {
  weft::Next init() { return weft::stage::recv(*this, stream) ? weft::wait_io : weft::done; }

  weft::Next on(weft::Received received) {
    if (!received.bytes || received.bytes->empty()) return weft::done;
    return weft::stage::send(*this, stream, std::move(*received.bytes)) ? weft::wait_io
                                                                        : weft::done;
  }

  weft::Next on(weft::Sent sent) { return sent.error ? weft::done : init(); }

  weft::TcpStream stream;
};

// A client for whom `start` has no room is dropped, which closes its connection.
template <class Start>
void accept_all(weft::TcpListener& listener, Start start) {
  for (;;) {
    weft::Result<weft::TcpStream> stream = listener.accept();
    if (stream) {
      std::ignore = start(std::move(*stream));
      continue;
    }
    // Out of descriptors or memory, perhaps. That may pass.
    if (stream.error() == weft::Error::closed || !weft::sleep(std::chrono::milliseconds(10))) {
      return;
    }
  }
}

}  // namespace

void serve_with_fibers(weft::TcpListener& listener) {
  accept_all(listener,
             [](weft::TcpStream stream) { return weft::spawn(echo_stream, std::move(stream)); });
}

void serve_with_isolates(weft::TcpListener& listener) {
  unsigned accepted = 0;
  accept_all(listener, [&](weft::TcpStream stream) {
    return weft::spawn_isolate_on(accepted++ % weft::worker_count(), Connection{std::move(stream)},
                                  [](auto /*outcome*/) {});
  });
}

weft::IsolateSpec isolate_spec() {
  weft::IsolateSpec spec{.operations = kConnectionsPerShard};
  spec.add<Connection>({.slots = kConnectionsPerShard});
  return spec;
}

}  // namespace echo
