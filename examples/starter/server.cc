#include <csignal>
#include <iostream>

#include "tickets.h"
#include "weft/runtime/fiber.h"

int main() try {
  auto listener = weft::TcpListener::listen(weft::Address::loopback(0)).value();
  auto signals = weft::Signals::watch({SIGTERM, SIGINT}).value();
  weft::Runtime runtime;
  const weft::RunResult result = runtime.run([&] {
    weft::spawn([&] {
      if (signals.wait()) weft::drain(std::chrono::seconds(5));
    }).value();
    std::cerr << "listening on " << listener.local_address()->to_string() << '\n';
    serve_tickets(listener);
  });
  if (!result) std::cerr << result.error().message << '\n';
  return result ? 0 : 1;
} catch (const std::exception& exception) {
  std::cerr << exception.what() << '\n';
  return 1;
}
