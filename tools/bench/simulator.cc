#include <array>
#include <bitset>
#include <mutex>

#include "weft/props/examine.h"
#include "weft/runtime/fiber.h"
#include "weft/sim/random.h"
#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

constexpr int kTasks = 3;

// A bit for each order of the increments, by its hash.
using Orders = std::bitset<64>;

template <int kRounds, bool kSleeps>
void count(Orders& seen) {
  weft::Mutex mutex;
  int total = 0;
  unsigned order = 0;
  std::array<weft::Fiber<>, kTasks> tasks;
  for (int id = 0; id < kTasks; ++id) {
    const auto increment = [&, id] {
      for (int i = 0; i < kRounds; ++i) {
        if (kSleeps) weft::sleep(std::chrono::seconds(id + 1)).value();
        mutex.lock();
        order = order * kTasks + id;
        ++total;
        mutex.unlock();
      }
    };
    tasks[id] = weft::spawn(increment).value();
  }
  for (const auto& task : tasks) task.join().value();
  if (total != kTasks * kRounds) throw std::logic_error("an increment was lost");
  seen.set(weft::sim::scramble(order) % seen.size());
}

template <int kRounds, bool kSleeps>
Measurement search(Parameters parameters) {
  require(parameters.threads == 1, "the simulator uses one thread");
  const weft::props::SharedMemory memory(sizeof(Orders));  // The runs happen in a child process.
  Orders& seen = memory.as<Orders>().front();
  const weft::props::Subject subject =
      weft::props::make_subject([&seen] { count<kRounds, kSleeps>(seen); });
  const auto runs = static_cast<std::uint64_t>(parameters.n);
  const Stopwatch watch;
  const weft::props::Finding finding = weft::props::examine({subject}, {.most_runs = runs});
  const Measurement measured = watch.schedules_a_second(parameters.n);
  if (!finding.report.empty()) fail(finding.report);
  require(finding.runs == runs && seen.count() > 1, "the order of locking did not vary");
  return measured;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("weft-simulator",
             {{"counter1", search<1, false>},
              {"counter10", search<10, false>},
              {"sleep10", search<10, true>}},
             argc, argv);
}
