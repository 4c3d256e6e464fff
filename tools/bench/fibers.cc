#include <array>
#include <deque>
#include <thread>
#include <vector>

#include "weft/runtime/fiber.h"
#include "weft/tools/bench/bench.h"
#include "weft/tools/bench/on_fiber.h"

namespace bench {
namespace {

using Channel = weft::Channel<long>;

template <class Body>
void spawn_and_join(int count, const Body& body) {
  std::vector<weft::Fiber<>> fibers;
  fibers.reserve(count);
  for (int i = 0; i < count; ++i) fibers.push_back(weft::spawn([&body, i] { body(i); }).value());
  for (const auto& fiber : fibers) require(fiber.join());
}

template <int kTasks>
Measurement yield(long n) {
  const long rounds = divide(n, kTasks);
  Stopwatch watch;
  spawn_and_join(kTasks, [&](int id) {
    weft::yield();  // With one worker, every task has started once this returns.
    if (id == 0) watch = {};
    for (long i = rounds; i > 0; --i) weft::yield();
  });
  return watch.nanoseconds_each(n);
}

Measurement spawn(long n) {
  const Stopwatch watch;
  for (long i = divide(n, kBatch); i > 0; --i) spawn_and_join(kBatch, [](int /*id*/) {});
  return watch.nanoseconds_each(n);
}

long sum_tree(long first, long size) {
  if (size == 1) return first;
  std::array<weft::Fiber<long>, kSkynetWidth> children;
  const long part = size / kSkynetWidth;
  for (int i = 0; i < kSkynetWidth; ++i) {
    children[i] = weft::go(sum_tree, first + i * part, part).value();
  }
  long sum = 0;
  for (const auto& child : children) sum += child.join().value();
  return sum;
}

Measurement skynet(long n) {
  require_power_of_ten(n);
  const Stopwatch watch;
  require(sum_tree(0, n) == n * (n - 1) / 2, "wrong sum");
  return watch.milliseconds();
}

Measurement pingpong(long n) {
  const long rounds = divide(n, 2);
  Channel ping(1);
  Channel pong(1);
  const Stopwatch watch;
  spawn_and_join(2, [&](int id) {
    if (id == 0) {
      for (long i = 0; i < rounds; ++i) require(ping.send(i) && pong.recv() == i, "wrong reply");
    } else {
      for (long i = 0; i < rounds; ++i) require(pong.send(ping.recv().value()));
    }
  });
  return watch.nanoseconds_each(n);
}

Measurement ring(long n) {
  const long rounds = divide(n, kRingSize);
  std::deque<Channel> inboxes;
  for (int i = 0; i < kRingSize; ++i) inboxes.emplace_back(kRingCapacity);
  const Stopwatch watch;
  spawn_and_join(kRingSize, [&](int id) {
    Channel& in = inboxes[id];
    Channel& out = inboxes[(id + 1) % kRingSize];
    long token = id;
    for (long i = rounds; i > 0; --i) {
      require(out.send(token));
      token = in.recv().value();
    }
    require((token + rounds) % kRingSize == id, "wrong token");
  });
  return watch.messages_a_second(n);
}

Measurement fanin(long n) {
  const long each = divide(n, kProducers);
  Channel channel(kFaninCapacity);
  const Stopwatch watch;
  spawn_and_join(kProducers + 1, [&](int id) {
    if (id != 0) {
      for (long i = 0; i < each; ++i) require(channel.send(i));
      return;
    }
    long sum = 0;
    for (long i = 0; i < n; ++i) sum += channel.recv().value();
    require(sum == n * (each - 1) / 2, "wrong sum");
  });
  return watch.messages_a_second(n);
}

// A thread outside the pool sends, and spins until the fiber that it has woken answers.
Measurement outside(long n) {
  Channel channel(1);
  std::atomic<long> answered = 0;
  const Stopwatch watch;
  const std::jthread sender([&, remote = weft::remote()] {
    for (long i = 1; i <= n; ++i) {
      require(remote.send(channel, i));
      while (answered != i) std::this_thread::yield();
    }
  });
  while (answered != n) answered = channel.recv().value();
  return watch.nanoseconds_each(n);
}

Measurement idle(long n) {
  Channel never(1);
  const MemoryMeter meter;
  weft::TaskGroup parked;
  for (long i = 0; i < n; ++i) {
    parked.spawn([&] { require(!never.recv(), "something was received"); });
    weft::yield();
  }
  const Measurement measured = meter.bytes_each(n);
  never.close();
  parked.join();
  return measured;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("weft-fibers",
             {{"yield2", on_fiber(yield<2>)},
              {"yield10k", on_fiber(yield<10'000>)},
              {"spawn", on_fiber(spawn)},
              {"skynet", on_fiber(skynet)},
              {"pingpong", on_fiber(pingpong)},
              {"ring", on_fiber(ring)},
              {"fanin", on_fiber(fanin)},
              {"outside", on_fiber(outside)},
              {"idle1m", on_fiber(idle)}},
             argc, argv);
}
