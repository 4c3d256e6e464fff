
#include <iostream>

#include <CLI/CLI.hpp>

#include "weft/examples/echo/echo.h"

namespace {

int fail(const std::string& message) {
  std::cerr << "echo: " << message << '\n';
  return 1;
}

int serve(std::uint16_t port, unsigned workers, bool with_fibers) {
  const weft::Address address = weft::Address::loopback(port);
  auto listener = weft::TcpListener::listen(address);
  if (!listener) {
    return fail("cannot listen on " + address.to_string() + ": " + listener.error().message());
  }

  auto signals = weft::Signals::watch({SIGTERM, SIGINT});
  if (!signals) return fail("cannot watch for signals: " + signals.error().message());

  weft::Runtime runtime({.workers = workers});
  if (const auto booted = weft::boot(runtime, echo::isolate_spec()); !booted) {
    return fail(booted.error().message);
  }
  const weft::RunResult result = runtime.run([&] {
    weft::spawn([&] {
      if (signals->wait()) weft::stop();
    }).value();
    std::cerr << "listening on " << listener->local_address()->to_string() << '\n';
    with_fibers ? echo::serve_with_fibers(*listener) : echo::serve_with_isolates(*listener);
  });
  return result ? 0 : fail(result.error().message);
}

}  // namespace

int main(int argc, char** argv) try {
  std::uint16_t port = 0;
  unsigned workers = 0;
  bool with_fibers = false;
  CLI::App app("Echoes every TCP stream on 127.0.0.1, until SIGTERM or SIGINT.");
  app.add_option("--port", port, "0 picks a free one");
  app.add_option("--workers", workers, "0 is one for each CPU")->check(CLI::Range(0, 1024));
  app.add_flag("--fibers", with_fibers, "A fiber for each connection, in place of an isolate");
  CLI11_PARSE(app, argc, argv);
  return serve(port, workers, with_fibers);
} catch (const std::exception& exception) {
  return fail(exception.what());
}
