
#include <iostream>

#include <CLI/CLI.hpp>

#include "weft/examples/kv/kv.h"
#include "weft/runtime/fiber.h"

namespace {

int fail(const std::string& message) {
  std::cerr << "kv: " << message << '\n';
  return 1;
}

int run(const kv::Settings& settings) {
  weft::Runtime runtime({.workers = 1, .longest_slice = std::chrono::seconds(1)});
  const weft::RunResult result = runtime.run([&] {
    kv::Raft raft(settings);
    kv::LogFile log(settings);
    kv::serve(settings, raft, log);
  });
  return result ? 0 : fail(result.error().message);
}

}  // namespace

int main(int argc, char** argv) try {
  kv::Settings settings;
  std::uint16_t port = 0;
  std::string host = "127.0.0.1";
  CLI::App app("A durable, replicated key-value store that speaks the Redis protocol.");
  app.add_option("--port", port, "For clients; 0 picks a free one")->required();
  app.add_option("--bind", host, "The address for clients")->capture_default_str();
  app.add_option("--dir", settings.directory, "Where the log is kept; made if need be")->required();
  CLI::Option* id =
      app.add_option("--id", settings.id, "This member's place among the peers, from 0");
  CLI::Option* peers =
      app.add_option("--peers", settings.peers, "HOST:PORT of each member, for Raft");
  peers->delimiter(',')->needs(id);
  id->needs(peers);
  CLI11_PARSE(app, argc, argv);

  const weft::Result<weft::Address> address = weft::Address::parse(host, port);
  if (!address) return fail("--bind takes a numeric address, and not '" + host + "'");
  settings.address = *address;
  if (settings.id >= settings.members())
    return fail("--id must be less than the number of --peers");
  return run(settings);
} catch (const std::exception& exception) {
  return fail(exception.what());
}
