#include "weft/examples/echo/echo.h"

#include <string>
#include <vector>

#include "weft/props/cluster.h"
#include "weft/props/property.h"

namespace echo {
namespace {

// Sends and receives at once, half-closes, and reads to the end.
void expect_echo(const weft::Address& address, const std::string& text) {
  weft::TcpStream stream = weft::TcpStream::connect(address).value();
  weft::TaskGroup sender;
  sender.spawn({.name = "sender"}, [&] {
    ASSERT_TRUE(stream.send_all(text));
    ASSERT_TRUE(stream.shutdown_send());
  });
  std::string echoed;
  for (weft::Buffer bytes; !(bytes = stream.recv().value()).empty();) echoed += bytes.text();
  EXPECT_EQ(echoed, text);
}

// The simulator splits sends and receives at any byte.
void check_clients(void (*serve)(weft::TcpListener&), const std::vector<std::string>& texts) {
  ASSERT_TRUE(weft::boot(isolate_spec()));
  weft::TcpListener listener = weft::TcpListener::listen(weft::Address::loopback()).value();
  weft::TaskGroup server;
  server.spawn({.name = "server"}, serve, std::ref(listener));
  weft::TaskGroup clients;
  for (const std::string& text : texts) {
    clients.spawn({.name = "client"}, expect_echo, listener.local_address().value(), text);
  }
  clients.join();
  listener.close();
}

// Longer than the socket buffers, so that sends have to wait.
std::string long_text() {
  std::string text;
  for (int i = 0; text.size() < 200'000; ++i) text += std::to_string(i);
  return text;
}

WEFT_PROPERTY(Echo, IsolatesEchoEveryStream, (const std::vector<std::string>& texts), .runs = 200) {
  check_clients(serve_with_isolates, texts);
}

WEFT_PROPERTY(Echo, FibersEchoEveryStream, (const std::vector<std::string>& texts), .runs = 200) {
  check_clients(serve_with_fibers, texts);
}

WEFT_PROPERTY(Echo, LongStreamsStayIntact, (bool with_fibers), .runs = 50) {
  check_clients(with_fibers ? serve_with_fibers : serve_with_isolates, {long_text()});
}

// A server that spun while it had no descriptor would pass the step limit, and one that left any
// open would fail as it exits.
WEFT_PROPERTY(Echo, SurvivesResetsAndRunningOutOfDescriptors, (bool with_fibers), .runs = 100,
              .faults = weft::Fault::connection_reset, .step_limit = 20'000) {
  using namespace std::chrono_literals;
  weft::Cluster cluster;
  const weft::Node server = cluster.add({.name = "server", .max_descriptors = 4}, [=] {
    ASSERT_TRUE(weft::boot(isolate_spec()));
    weft::TcpListener listener = weft::TcpListener::listen(weft::Address::any(7)).value();
    weft::TaskGroup group;
    group.spawn(with_fibers ? serve_with_fibers : serve_with_isolates, std::ref(listener));
    ASSERT_TRUE(weft::Signals::watch({SIGTERM})->wait());
    listener.close();
  });
  ASSERT_TRUE(weft::sleep(100ms));
  std::vector<weft::Result<weft::TcpStream>> clients(8);
  for (auto& client : clients)
    std::ignore = (client = weft::TcpStream::connect(server.address(7)))->send("x");
  ASSERT_TRUE(weft::sleep(1s));
  clients.clear();
  weft::heal();
  expect_echo(server.address(7), "still here");
  server.signal(SIGTERM);
  EXPECT_TRUE(server.join());
}

}  // namespace
}  // namespace echo
