// Clusters in the simulator, through the property harness. THREADS counts nodes.
#include <sys/resource.h>

#include "weft/props/cluster.h"
#include "weft/props/examine.h"
#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

using namespace weft;
using namespace std::chrono_literals;

constexpr std::uint16_t kPort = 7000;

void search(const std::function<void()>& body, const PropertyOptions& options) {
  const props::Subject subject = props::make_subject(body, options);
  const props::Finding finding = props::examine({subject}, {.most_runs = options.runs});
  if (!finding.report.empty()) fail(finding.report);
}

void answer(TcpStream stream) {
  for (std::array<char, 1> byte{}; stream.recv(byte) == 1U && stream.send(byte);) {
  }
}

void serve() {
  TcpListener listener = TcpListener::listen(Address::any(kPort)).value();
  while (Result<TcpStream> stream = listener.accept()) require(spawn(answer, std::move(*stream)));
}

void beat(const Node& peer, long count, Clock::duration pause) {
  require(sleep(100ms));
  TcpStream stream = TcpStream::connect(peer.address(kPort)).value();
  for (std::array<char, 1> byte{}; count > 0; --count) {
    require(stream.send(byte) && stream.recv(byte) == 1U && (pause == 0s || sleep(pause)),
            "a beat failed");
  }
}

// For N simulated seconds, the first node exchanges a heartbeat with each of the others every
// second.
Measurement idle(Parameters parameters) {
  const Stopwatch stopwatch;
  search(
      [=] {
        Cluster cluster;
        for (unsigned i = 1; i < parameters.threads; ++i)
          cluster.add("n" + std::to_string(i), serve);
        require(cluster
                    .add("leader",
                         [=, followers = cluster.nodes()] {
                           TaskGroup group;
                           for (const Node& follower : followers)
                             group.spawn(beat, follower, parameters.n, 1s);
                         })
                    .join());
      },
      {.runs = 1, .step_limit = 100'000'000});
  return stopwatch.milliseconds();
}

// Every node at once makes round trips to the next, N in all.
Measurement busy(Parameters parameters) {
  constexpr long kRuns = 10;
  const long each = std::max<long>(parameters.n / kRuns / parameters.threads, 1);
  const Stopwatch stopwatch;
  search(
      [=] {
        Semaphore finished(0);
        Cluster cluster;
        for (unsigned i = 0; i < parameters.threads; ++i) {
          cluster.add("n" + std::to_string(i), [&, i] {
            require(spawn(serve));
            beat(cluster.nodes()[(i + 1) % parameters.threads], each, 0s);
            finished.release();
            sleep(Deadline()).value();
          });
        }
        for (unsigned i = 0; i < parameters.threads; ++i) finished.acquire().value();
      },
      {.runs = kRuns, .step_limit = 100'000'000});
  return stopwatch.nanoseconds_each(each * kRuns * parameters.threads);
}

// Every node at once appends 4 KiB and syncs, N times in all.
Measurement disk(Parameters parameters) {
  constexpr long kRuns = 100;
  const long each = std::max<long>(parameters.n / kRuns / parameters.threads, 1);
  const Stopwatch stopwatch;
  search(
      [=] {
        Cluster cluster;
        for (unsigned i = 0; i < parameters.threads; ++i) {
          cluster.add("n" + std::to_string(i), [each] {
            File file = File::open("log", {.create = true}).value();
            const std::array<char, 4096> block{};
            for (long j = 0; j < each; ++j) require(file.append(block) && file.sync(), "no sync");
          });
        }
        for (const Node& node : cluster.nodes()) require(node.join());
      },
      {.runs = kRuns, .step_limit = 100'000'000});
  return stopwatch.nanoseconds_each(each * kRuns * parameters.threads);
}

// N runs, in each of which every node loses power and comes back.
void crash_in_each_run(Parameters parameters) {
  search(
      [=] {
        Cluster cluster;
        for (unsigned i = 0; i < parameters.threads; ++i)
          cluster.add("n" + std::to_string(i), serve);
        for (const Node& node : cluster.nodes()) {
          beat(node, 1, 0s);
          node.cut_power();
          node.restart();
        }
      },
      {.runs = static_cast<std::uint64_t>(parameters.n)});
}

Measurement crashes(Parameters parameters) {
  const Stopwatch stopwatch;
  crash_in_each_run(parameters);
  return stopwatch.schedules_a_second(parameters.n);
}

// The peak of the process that searches, and of its largest child.
Measurement crashes_memory(Parameters parameters) {
  crash_in_each_run(parameters);
  rusage own{};
  rusage children{};
  getrusage(RUSAGE_SELF, &own);
  getrusage(RUSAGE_CHILDREN, &children);
  return {static_cast<double>(own.ru_maxrss + children.ru_maxrss) / 1024, "MiB"};
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("weft-world",
             {{"idle", idle},
              {"busy", busy},
              {"disk", disk},
              {"crashes", crashes},
              {"crashes-memory", crashes_memory}},
             argc, argv);
}
