#include <iostream>

#include <CLI/CLI.hpp>

#include "weft/examples/chat/chat.h"

namespace {

weft::RunResult serve(const weft::Address& address, unsigned workers) {
  weft::Result<weft::TcpListener> listener = weft::TcpListener::listen(address);
  if (!listener) {
    return std::unexpected(weft::Problem{
        listener.error(),
        "cannot listen on " + address.to_string() + ": " + listener.error().message()});
  }
  weft::Signals signals = weft::Signals::watch({SIGTERM, SIGINT}).value();
  weft::Runtime runtime({.workers = workers});
  if (auto booted = weft::boot(runtime, chat::isolate_spec()); !booted) {
    return std::unexpected(std::move(booted.error()));
  }
  return runtime.run([&] {
    const auto tree = weft::supervise(chat::tree(*listener));
    if (!tree) throw std::runtime_error(tree.error().message);
    std::cerr << "listening on " << listener->local_address()->to_string() << '\n';
    if (signals.wait()) weft::drain(std::chrono::seconds(2));
    std::ignore = tree->join();
  });
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("A chat server on 127.0.0.1. SIGTERM or SIGINT drains it.");
  std::uint16_t port = 0;
  app.add_option("--port", port, "0 picks a free one");
  unsigned workers = 0;
  app.add_option("--workers", workers, "0 is one for each CPU")->check(CLI::Range(0, 1024));
  CLI11_PARSE(app, argc, argv);
  const weft::RunResult result = serve(weft::Address::loopback(port), workers);
  if (!result) throw std::runtime_error(result.error().message);
} catch (const std::exception& exception) {
  std::cerr << "chat: " << exception.what() << '\n';
  return 1;
}
