#include "weft/runtime/isolate.h"
#include "weft/runtime/supervision.h"
#include "weft/tools/bench/operations/backend.h"

namespace {

using namespace weft;
using namespace std::chrono_literals;

struct Ping {
  using Reply = long;
};
using Large = std::array<char, 800>;

struct Callee {
  static void on(Call<Ping> call) { call.reply(1); }
  static void on(const Large& large) { benchmark::DoNotOptimize(&large); }
  static Next on(Next order) { return order == Next::crash ? crash("as told") : order; }
};

// Starts a step whenever the last has ended, for as long as the benchmark runs.
template <class Step>
struct Repeater {
  Next init() { return state->KeepRunning() ? step(*this) : (finished->set(), done); }
  Next on(Resume /*resume*/) { return init(); }
  Next on(const Reply<Ping>& reply) { return reply.result.value(), init(); }
  Next on(const Ended& /*ended*/) { return init(); }

  Step step;
  benchmark::State* state;
  Event* finished;
};

// `step` gets the isolate, and a Callee that is named "callee".
template <class Step>
void repeat_in_isolate(benchmark::State& state, Step step) {
  Handle<Callee> callee;
  const auto with_callee = [&](auto& self) { return step(self, callee); };
  using Driver = Repeater<decltype(with_callee)>;
  boot(std::move(IsolateSpec().add<Callee>({.mailbox_capacity = 1024}).add<Driver>())).value();
  callee = spawn_isolate(Callee()).value();
  register_name("callee", callee).value();
  Event finished;
  spawn_isolate(Driver{with_callee, &state, &finished}).value();
  finished.wait().value();
}

FIBER_BENCHMARK(CallFromAFiber, ->ArgName("deadline")->DenseRange(0, 1)) {
  boot(std::move(IsolateSpec().add<Callee>())).value();
  const Handle<Callee> callee = spawn_isolate(Callee()).value();
  const Deadline deadline = state.range() != 0 ? Deadline(100'000h) : Deadline();
  REPEAT(callee.call(Ping(), deadline));
}

FIBER_BENCHMARK(CallFromAnIsolate, ->ArgName("deadline")->DenseRange(0, 1)) {
  const Deadline deadline = state.range() != 0 ? Deadline(100'000h) : Deadline();
  repeat_in_isolate(state, [&](auto& self, Handle<Callee> callee) {
    return callee.call(self, Ping(), deadline).value(), wait_reply;
  });
}

FIBER_BENCHMARK(SpawnMonitorAndEnd) {
  repeat_in_isolate(state, [](auto& self, Handle<Callee> /*callee*/) {
    const Handle<Callee> brief = spawn_isolate(Callee()).value();
    return monitor(self, brief).value(), brief.send(done).value(), wait_message;
  });
}

FIBER_BENCHMARK(SendALargeMessage) {
  repeat_in_isolate(state, [](auto& /*self*/, Handle<Callee> callee) {
    return std::ignore = callee.send(Large()), yield_turn;
  });
}

FIBER_BENCHMARK(ScratchInATurn) {
  repeat_in_isolate(state, [](auto& /*self*/, Handle<Callee> /*callee*/) {
    return benchmark::DoNotOptimize(scratch<long>(4)), yield_turn;
  });
}

FIBER_BENCHMARK(ResolveInATurn) {
  repeat_in_isolate(state, [](auto& /*self*/, Handle<Callee> callee) {
    return resolve<Callee>("callee") == callee ? yield_turn : crash("not found");
  });
}

FIBER_BENCHMARK(CrashAndRestart) {
  set_log_sink([](const LogLine& /*line*/) {});
  boot(std::move(IsolateSpec().add<Callee>())).value();
  Semaphore starts(0);
  SupervisorSpec spec{.window = 1ns, .backoff = {}};
  spec.add_isolate({"callee"}, [&] { return starts.release(), Callee(); });
  const Supervisor root = supervise(spec).value();
  starts.acquire().value();
  REPEAT((resolve<Callee>("callee").send(Next::crash).value(), starts.acquire()));
  set_log_sink(nullptr);
}

}  // namespace
