// The harness on large inputs. THREADS counts tasks.
#include <random>

#include "weft/props/examine.h"
#include "weft/props/history.h"
#include "weft/runtime/fiber.h"
#include "weft/runtime/isolate.h"
#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

using namespace weft;
using props::Method;

constexpr int kRounds = 5;

void lock_in_fibers(unsigned tasks) {
  std::array<Mutex, 16> mutexes;
  TaskGroup group;
  for (unsigned id = 0; id < tasks; ++id) {
    group.spawn([&, id] {
      for (int i = 0; i < kRounds; ++i) const Lock lock(mutexes.at((id + i) % mutexes.size()));
    });
  }
}

struct Spinner {
  static Next init() { return yield_turn; }
  Next on(Resume /*resume*/) { return --left != 0 ? yield_turn : (ended->release(), done); }

  Semaphore* ended;
  int left = kRounds;
};

void yield_in_isolates(unsigned tasks) {
  boot(std::move(IsolateSpec().add<Spinner>({.slots = tasks}))).value();
  Semaphore ended(0);
  for (unsigned id = 0; id < tasks; ++id) require(spawn_isolate(Spinner{&ended}));
  for (unsigned id = 0; id < tasks; ++id) require(ended.acquire());
}

// N runs, timed for each step.
auto crowd(void (*program)(unsigned), std::optional<Method> method) {
  return [=](Parameters parameters) {
    const props::Subject subject = props::make_subject([=] { program(parameters.threads); });
    const Stopwatch watch;
    props::Search search(
        subject, {.most_runs = static_cast<std::uint64_t>(parameters.n), .only_method = method});
    require(!search.run_from(0).failure, "a run failed");
    return watch.nanoseconds_each(static_cast<long>(search.sandbox.steps()));
  };
}

// Finds, shrinks and reports a lost update that comes after about N steps.
Measurement shrink(Parameters parameters) {
  const auto lose_an_update = [=] {
    Atomic<long> busy;
    Atomic<long> count;
    TaskGroup group;
    for (unsigned id = 0; id < parameters.threads; ++id) {
      group.spawn([&] {
        for (long i = 0; i < parameters.n / parameters.threads; ++i) busy.fetch_add(1);
        count.store(count.load() + 1);
      });
    }
    group.join();
    always(count.load() == parameters.threads, "no update is lost");
  };
  const props::Subject subject = props::make_subject(lose_an_update, {.step_limit = 10'000'000});
  const Stopwatch watch;
  const props::Finding finding = props::examine({subject}, {.most_runs = 10'000});
  require(!finding.report.empty() && finding.run.schedule.size() <= 8, "not found, or not shrunk");
  return watch.milliseconds();
}

struct Register {
  using Input = long;  // A write of this, or with 0 a read.
  using Output = long;

  long apply(long input) { return input != 0 ? value = input : value; }
  bool operator==(const Register&) const = default;

  long value = 0;
};

}  // namespace
}  // namespace bench

template <>
struct std::hash<bench::Register> {
  std::size_t operator()(const bench::Register& model) const { return model.value; }
};

namespace bench {
namespace {

// Checks N operations of clients that overlap at random.
Measurement linearize(Parameters parameters) {
  struct Client {
    std::optional<History<Register>::Operation> operation;
    long input = 0;
    std::optional<long> output;
  };
  History<Register> history;
  Register real;
  std::vector<Client> clients(parameters.threads);
  std::minstd_rand random;
  for (long called = 0; called < parameters.n;) {
    Client& client = clients[random() % clients.size()];
    if (!client.operation) {
      ++called;
      client.input = random() % 2 == 0 ? 0 : called;
      client.operation = history.call(client.input);
    } else if (!client.output) {
      client.output = real.apply(client.input);
    } else {
      client.operation->returned(*client.output);
      client = {};
    }
  }
  const Stopwatch watch;
  require(history.check().verdict == Linearizability::Verdict::holds, "it is undecided");
  return watch.nanoseconds_each(parameters.n);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("weft-harness",
             {{"default", crowd(lock_in_fibers, {})},
              {"random", crowd(lock_in_fibers, Method::random_walk)},
              {"pct", crowd(lock_in_fibers, Method::pct)},
              {"pos", crowd(lock_in_fibers, Method::pos)},
              {"surw", crowd(lock_in_fibers, Method::surw)},
              {"isolates", crowd(yield_in_isolates, {})},
              {"shrink", shrink},
              {"linearize", linearize}},
             argc, argv);
}
