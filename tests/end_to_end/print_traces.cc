// Prints a hash of every event, in words, for each of a range of seeds.
#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "weft/examples/echo/echo.h"
#include "weft/props/seeded_strategy.h"
#include "weft/props/suites/stage.h"

namespace weft {
namespace {

struct Hasher final : sim::Listener {
  void on_failure(sim::FailureKind /*kind*/, std::string_view message, Site /*site*/) override {
    fmt::print("{}\n", message);
    std::fflush(stdout);
    std::_Exit(1);
  }

  void on_event(const sim::Event& event) override {
    hash = sim::combine(sim::combine(hash, event.digest), event.time.time_since_epoch().count());
    if (!event.is_internal) hash = sim::combine(hash, sim::hash_text(event.actor + event.what));
  }

  std::uint64_t hash = 0;
};

void echo_once() {
  Runtime runtime;
  boot(runtime, echo::isolate_spec()).value();
  TcpListener listener = TcpListener::listen(Address::loopback()).value();
  runtime.spawn(echo::serve_with_isolates, std::ref(listener)).value();
  runtime
      .run([&] {
        TcpStream stream = TcpStream::connect(listener.local_address().value()).value();
        stream.send_all("determinism").value();
        stream.shutdown_send().value();
        while (!stream.recv().value().empty()) {
        }
        listener.close();
      })
      .value();
}

// Generated programs and an echo, at both grains and under three strategies.
void print_trace(std::uint64_t index, std::span<sim::Departure> room) {
  const suites::Program program =
      suites::programs()(rc::Random(index), static_cast<int>(index % 40)).value();
  props::SeededStrategy strategy(
      {sim::scramble(index), 0, 50, static_cast<props::Method>(index / 3 % 3)});
  Hasher hasher;
  sim::Record record{.departures = room};
  const Grain grain = index % 10 == 0 ? Grain::internals : Grain::operations;
  sim::simulate({.chooser = strategy.get(),
                 .listener = hasher,
                 .record = record,
                 .grain = grain,
                 .is_traced = true},
                [&] { index % 3 == 0 ? echo_once() : suites::perform(program); });
  fmt::print("{} {:x}\n", index, hasher.hash);
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) try {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  CLI::App app;
  app.add_option("FIRST", first)->required();
  app.add_option("COUNT", count)->required();
  CLI11_PARSE(app, argc, argv);
  std::vector<weft::sim::Departure> room(100'000);
  for (std::uint64_t index = first; index < first + count; ++index) weft::print_trace(index, room);
  return 0;
} catch (const std::exception& exception) {
  std::puts(exception.what());
  return 1;
}
