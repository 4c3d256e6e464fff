// Counts, in the simulator, the atomic operations that would move a cache line between cores: those
// on what another worker wrote last, and writes to what another has read since. Every worker is
// kept busy, and makes N messages or spawns.
#include <deque>

#include "weft/props/sandbox.h"
#include "weft/runtime/fiber.h"
#include "weft/runtime/isolate.h"
#include "weft/sim/random.h"
#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

using namespace weft;

constexpr unsigned kMostWorkers = 64;
constexpr int kInFlight = 25;

// Lets the workers take steps at the same pace.
class Meter final : public sim::Chooser {
 public:
  Meter() { attention = sim::Attention::outcomes; }

  sim::Candidate* pick(const sim::Decision& decision) override {
    return decision.candidates[random_.below(decision.candidates.size())];
  }
  std::uint32_t draw(sim::ChoiceKey /*key*/, std::uint32_t /*bound*/) override { return 0; }

  void watch(sim::Candidate& thread, const sim::Move& move, const sim::Outcome& outcome) override {
    if (!move.is_atomic || move.object == 0) return;
    if (thread.rank == 0) thread.rank = std::uint64_t{1} << (threads_++ % kMostWorkers);
    if (move.object >= holders_.size()) holders_.resize(move.object + 1);
    std::uint64_t& holders = holders_[move.object];
    const std::uint64_t after = outcome.is_write ? thread.rank : holders | thread.rank;
    crossings += holders != 0 && after != holders ? 1 : 0;
    holders = after;
  }

  long crossings = 0;

 private:
  sim::Random random_{1};
  unsigned threads_ = 0;
  std::vector<std::uint64_t> holders_;  // For each object, a bit for each thread.
};

template <class Body>
void on_each_worker(unsigned workers, Body body) {
  TaskGroup group;
  // Simulated threads share one set of free lists, where real ones each have their own.
  static std::array<detail::ThreadCaches, kMostWorkers> caches;
  for (unsigned i = 0; i < workers; ++i) {
    group.spawn({.worker = i}, [=] {
      if (i != 0) detail::this_thread().caches = &caches.at(i);
      body(i);
    });
  }
}

// Each worker's fiber sends to the next worker's.
void channels(unsigned workers, long n) {
  std::deque<Channel<long>> inboxes;
  for (unsigned i = 0; i < workers; ++i) inboxes.emplace_back(std::size_t{2} * kInFlight);
  on_each_worker(workers, [&](unsigned worker) {
    for (long i = 0; i < n + kInFlight; ++i) {
      if (i < n) require(inboxes[(worker + 1) % workers].send(i));
      if (i >= kInFlight) require(inboxes[worker].recv());
    }
  });
}

void fibers(unsigned workers, long n) {
  on_each_worker(workers, [&](unsigned /*worker*/) {
    for (long i = divide(n, kInFlight); i > 0; --i) {
      std::array<Fiber<>, kInFlight> batch;
      for (Fiber<>& fiber : batch) fiber = spawn([] {}).value();
      for (const Fiber<>& fiber : batch) require(fiber.join());
    }
  });
}

// The parent is pinned, so there is nothing to steal.
void fibers_at_once(unsigned workers, long n) {
  on_each_worker(workers, [&](unsigned /*worker*/) {
    for (long i = 0; i < n; ++i) require(go([] {})->join());
  });
}

struct Relay {
  Next on(long token) {
    if (to_send-- > 0) require(next->send(token));
    return --to_receive == 0 ? (ended->release(), done) : wait_message;
  }

  const Handle<Relay>* next;
  long to_send;
  long to_receive;
  Semaphore* ended;
};

// Each shard's isolate sends to the next shard's.
void mail(unsigned workers, long n) {
  boot(std::move(IsolateSpec().add<Relay>(
           {.mailbox_capacity = std::size_t{2} * kInFlight * kMostWorkers})))
      .value();
  Semaphore ended(0);
  std::vector<Handle<Relay>> relays(workers);
  for (unsigned i = 0; i < workers; ++i) {
    relays[i] =
        spawn_isolate_on(i, Relay{&relays[(i + 1) % workers], n, n + kInFlight, &ended}).value();
  }
  on_each_worker(workers, [&](unsigned worker) {
    for (long i = 0; i < kInFlight; ++i) require(relays[worker].send(i));
  });
  for (unsigned i = 0; i < workers; ++i) require(ended.acquire());
}

struct Brief {
  static Next init() { return done; }
};

void isolates(unsigned workers, long n) {
  boot(std::move(IsolateSpec().add<Brief>())).value();
  on_each_worker(workers, [&](unsigned /*worker*/) {
    for (long i = 0; i < n; ++i) require(spawn_isolate(Brief()));
  });
}

// Starting and ending cost the same in a run of twice the length, so the difference is without
// them.
auto count(void (*program)(unsigned workers, long n)) {
  return [program](Parameters parameters) {
    require(parameters.threads <= kMostWorkers, "THREADS must be at most 64");
    const props::SharedMemory memory(2 * sizeof(long));
    const std::span<long> crossings = memory.as<long>();
    props::Sandbox sandbox(
        {.workers = parameters.threads, .grain = Grain::internals, .step_limit = 100'000'000});
    const props::Sandbox::Verdict verdict = sandbox.run_batch(0, [&](std::uint64_t run) {
      if (run == crossings.size()) return false;
      Meter meter;
      sandbox.execute({[=] { program(parameters.threads, parameters.n << run); }}, meter);
      crossings[run] = meter.crossings;
      return true;
    });
    if (verdict.failure) fail(verdict.failure->message + verdict.output);
    return Measurement{static_cast<double>(std::max(crossings[1] - crossings[0], 0L)) /
                           static_cast<double>(parameters.n * parameters.threads),
                       "crossings"};
  };
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("weft-crossings",
             {{"channel", count(channels)},
              {"go", count(fibers_at_once)},
              {"mail", count(mail)},
              {"spawn", count(fibers)},
              {"spawn-isolate", count(isolates)}},
             argc, argv);
}
