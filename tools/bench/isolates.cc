#include <vector>

#include "weft/runtime/fiber.h"
#include "weft/runtime/isolate.h"
#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

using weft::Handle;
using weft::Next;

// How isolates tell the main fiber that they have finished.
using Results = weft::Channel<long>;

template <class T>
void boot(const weft::TypeOptions& options, weft::IsolateSpec spec = {}) {
  spec.add<T>(options);
  if (const auto booted = weft::boot(std::move(spec)); !booted) fail(booted.error().message);
}

Next report(Results& results, long value) {
  require(results.try_send(value));
  return weft::done;
}

struct Batch {
  int running = 0;
  Results ended{1};
};

struct Empty {
  static Next init() { return weft::yield_turn; }
  Next on(weft::Resume /*resume*/) const {
    return --batch->running == 0 ? report(batch->ended, 0) : weft::done;
  }

  Batch* batch;
};

Measurement spawn(Parameters parameters) {
  boot<Empty>({.slots = kBatch});
  Batch batch;
  const Stopwatch watch;
  for (long i = divide(parameters.n, kBatch); i > 0; --i) {
    for (batch.running = 0; batch.running < kBatch; ++batch.running) {
      require(weft::spawn_isolate(Empty{&batch}));
    }
    require(batch.ended.recv());
  }
  return watch.nanoseconds_each(parameters.n);
}

// Each takes a turn of its own, and has one child at a time, so that the tree runs depth first.
struct Node {
  static Next init() { return weft::yield_turn; }
  Next on(weft::Resume /*resume*/) { return size == 1 ? finish(first) : start_child(); }
  Next on(long part) {
    sum += part;
    return started == kSkynetWidth ? finish(sum) : start_child();
  }

  Next start_child() {
    const long part = size / kSkynetWidth;
    require(weft::spawn_isolate(Node{first + started++ * part, part, weft::self(*this)}));
    return weft::wait_message;
  }
  Next finish(long value) const {
    if (results != nullptr) return report(*results, value);
    require(parent.send(value));
    return weft::done;
  }

  long first;
  long size;
  Handle<Node> parent;
  Results* results = nullptr;
  long sum = 0;
  long started = 0;
};

Measurement skynet(Parameters parameters) {
  const long n = parameters.n;
  require_power_of_ten(n);
  boot<Node>({});
  Results results(1);
  const Stopwatch watch;
  require(weft::spawn_isolate(Node{0, n, {}, &results}));
  require(results.recv() == n * (n - 1) / 2, "wrong sum");
  return watch.milliseconds();
}

// Sends and receives `rounds` tokens, and passes on all that it can.
struct Relay {
  struct Link {
    Handle<Relay> next;
    bool has_token;
  };

  Next on(Link link) {
    next = link.next;
    if (link.has_token) held.insert(held.begin(), id);
    return on(weft::Room());
  }
  Next on(long token) {
    --to_receive;
    if (to_send > 1 && is_clear && next.send(token)) [[likely]] {
      --to_send;
      return weft::wait_message;
    }
    return hold(token);
  }
  Next on(weft::Room /*room*/) {
    for (; to_send > 0 && !held.empty() && next.send(held.front()); --to_send) {
      held.erase(held.begin());
    }
    is_clear = to_send == 0 || held.empty();
    if (!is_clear) require(next.notify_when_room(*this));
    if (to_send != 0 || to_receive != 0) return weft::wait_message;
    return report(*results, held.empty() ? 0 : held.front());
  }
  Next hold(long token) {
    held.push_back(token);
    return is_clear ? on(weft::Room()) : weft::wait_message;
  }

  long id;
  long to_send;
  long to_receive;
  Results* results;
  Handle<Relay> next;
  bool is_clear = false;  // It is linked, and does not wait for room.
  std::vector<long> held;
};

// `size` relays in a circle, spread over `shards` in blocks. The first `tokens` start with one.
Stopwatch pass_tokens(long n, int size, int tokens, std::size_t capacity, unsigned shards,
                      std::size_t idle = 0) {
  const long rounds = divide(n, size);
  boot<Relay>({.slots = size + idle, .mailbox_capacity = capacity});
  for (std::size_t i = 0; i < idle; ++i, weft::yield()) require(weft::spawn_isolate(Relay()));
  Results results(size);
  std::vector<Handle<Relay>> relays;
  relays.reserve(size);
  for (int i = 0; i < size; ++i) {
    relays.push_back(
        weft::spawn_isolate_on(i * shards / size, Relay{i, rounds, rounds, &results}).value());
  }
  const Stopwatch watch;
  for (int i = size - 1; i >= 0; --i) {
    require(relays[i].send_when_room(Relay::Link{relays[(i + 1) % size], i < tokens}));
  }
  long sum = 0;
  for (int i = 0; i < size; ++i) sum += results.recv().value();
  require(sum == static_cast<long>(tokens) * (tokens - 1) / 2, "wrong tokens");
  return watch;
}

Measurement pingpong(Parameters parameters) {
  return pass_tokens(parameters.n, 2, 1, 1, std::min(parameters.threads, 2U))
      .nanoseconds_each(parameters.n);
}

// Both on one shard, however many there are.
Measurement pingpong_local(Parameters parameters) {
  return pass_tokens(parameters.n, 2, 1, 1, 1).nanoseconds_each(parameters.n);
}

// The same, among a million idle isolates of their type.
Measurement pingpong_crowded(Parameters parameters) {
  return pass_tokens(parameters.n, 2, 1, 1, 1, 1'000'000).nanoseconds_each(parameters.n);
}

Measurement ring(Parameters parameters) {
  return pass_tokens(parameters.n, kRingSize, kRingSize, kRingCapacity, parameters.threads)
      .messages_a_second(parameters.n);
}

struct Consumer {
  Next on(long value) {
    sum += value;
    return --left == 0 ? report(*results, sum) : weft::wait_message;
  }

  long left;
  Results* results;
  long sum = 0;
};

struct Producer {
  static Next init() { return weft::yield_turn; }
  Next on(weft::Resume /*resume*/) { return on(weft::Room()); }
  Next on(weft::Room /*room*/) {
    while (left > 0 && consumer.send(left - 1)) --left;
    if (left == 0) return weft::done;
    require(consumer.notify_when_room(*this));
    return weft::wait_message;
  }

  long left;
  Handle<Consumer> consumer;
};

Measurement fanin(Parameters parameters) {
  const long each = divide(parameters.n, kProducers);
  weft::IsolateSpec spec;
  spec.add<Producer>();
  boot<Consumer>({.mailbox_capacity = kFaninCapacity}, std::move(spec));
  Results results(1);
  const Stopwatch watch;
  const Handle<Consumer> consumer = weft::spawn_isolate(Consumer{parameters.n, &results}).value();
  for (int i = 0; i < kProducers; ++i) {
    require(weft::spawn_isolate_on(i % parameters.threads, Producer{each, consumer}));
  }
  require(results.recv() == parameters.n * (each - 1) / 2, "wrong sum");
  return watch.messages_a_second(parameters.n);
}

struct Timekeeper {
  struct Ring {};

  Next init() {
    std::vector<weft::TimerId> timers(count);
    const Stopwatch watch;
    const weft::Clock::time_point now = weft::Clock::now();
    for (long i = 0; i < count; ++i) {
      timers[i] = weft::set_timer(*this, now + distant_delay(i), Ring()).value();
    }
    for (const weft::TimerId timer : timers) require(weft::cancel_timer(timer), "a timer was lost");
    *measured = watch.nanoseconds_each(count);
    return weft::done;
  }
  static void on(Ring /*ring*/) { fail("a timer fired"); }

  long count;
  Measurement* measured;
};

Measurement timers(Parameters parameters) {
  boot<Timekeeper>({}, {.timers = static_cast<std::size_t>(parameters.n)});
  Measurement measured{};
  require(weft::spawn_isolate(Timekeeper{parameters.n, &measured}));
  return measured;
}

struct Idle {
  void on(long value) { state = value; }

  long state = 0;
};

Measurement idle(Parameters parameters) {
  const MemoryMeter meter;
  boot<Idle>({.slots = static_cast<std::size_t>(parameters.n)});
  for (long i = 0; i < parameters.n; ++i) require(weft::spawn_isolate(Idle{i}));
  return meter.bytes_each(parameters.n);
}

auto on_shard_zero(Measurement (*workload)(Parameters)) {
  return [workload](Parameters parameters) {
    Measurement measured{};
    weft::Runtime runtime({.workers = parameters.threads});
    const weft::Fiber<> fiber =
        runtime.spawn({.worker = 0}, [&] { measured = workload(parameters); }).value();
    if (const auto ran = runtime.run(); !ran) fail(ran.error().message);
    require(fiber.join());
    return measured;
  };
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("weft-isolates",
             {{"spawn", on_shard_zero(spawn)},
              {"skynet", on_shard_zero(skynet)},
              {"pingpong", on_shard_zero(pingpong)},
              {"pingpong-local", on_shard_zero(pingpong_local)},
              {"pingpong-crowded", on_shard_zero(pingpong_crowded)},
              {"ring", on_shard_zero(ring)},
              {"ring-sharded", on_shard_zero(ring)},
              {"fanin", on_shard_zero(fanin)},
              {"timers", on_shard_zero(timers)},
              {"idle1m", on_shard_zero(idle)}},
             argc, argv);
}
