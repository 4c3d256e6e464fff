// Isolates' mail: by its size, among many types, and from timers.
#include "weft/runtime/isolate.h"
#include "weft/tools/bench/operations/backend.h"

namespace {

using namespace weft;
using namespace std::chrono_literals;

// What the isolates of one benchmark share.
struct Rally {
  bool goes_on() {
    if (state.KeepRunning()) return true;
    finished.set();
    return false;
  }

  benchmark::State& state;
  Event finished;
};

template <class Message>
struct Player {
  void on(Message message) {
    if (rally->goes_on()) self(*this).send(std::move(message)).value();
  }

  Rally* rally;
};

template <class Message>
void pass_round(benchmark::State& state, Message message) {
  boot(std::move(IsolateSpec().add<Player<Message>>())).value();
  Rally rally{state};
  spawn_isolate(Player<Message>{&rally})->send(std::move(message)).value();
  rally.finished.wait().value();
}

template <std::size_t kSize>
using Block = std::array<char, kSize>;

FIBER_BENCHMARK(MessageOf8Bytes) { pass_round(state, Block<8>()); }
FIBER_BENCHMARK(MessageOf64Bytes) { pass_round(state, Block<64>()); }
FIBER_BENCHMARK(MessageOf800Bytes) { pass_round(state, Block<800>()); }
FIBER_BENCHMARK(MessageOf64Kilobytes) { pass_round(state, std::make_unique<Block<65'536>>()); }

// One type for each link of a ring.
template <int kLink, int kLinks>
struct Link {
  void on(long token) {
    if (rally->goes_on()) Handle<Link<(kLink + 1) % kLinks, kLinks>>(*next).send(token).value();
  }

  Rally* rally;
  const IsolateId* next;
};

template <int... kLink>
void pass_round_types(benchmark::State& state, std::integer_sequence<int, kLink...> /*links*/) {
  constexpr int kLinks = sizeof...(kLink);
  IsolateSpec spec;
  (spec.add<Link<kLink, kLinks>>(), ...);
  boot(std::move(spec)).value();
  Rally rally{state};
  std::array<IsolateId, kLinks> ids;
  ids = {spawn_isolate(Link<kLink, kLinks>{&rally, &ids[(kLink + 1) % kLinks]}).value()...};
  Handle<Link<0, kLinks>>(ids[0]).send(0L).value();
  rally.finished.wait().value();
}

FIBER_BENCHMARK(MessageAmong2Types) {
  pass_round_types(state, std::make_integer_sequence<int, 2>());
}
FIBER_BENCHMARK(MessageAmong20Types) {
  pass_round_types(state, std::make_integer_sequence<int, 20>());
}

// Sets `count` timers that are due in no order, and waits for them all.
struct Clockwork {
  Next init() {
    if (!rally->state.KeepRunningBatch(count)) return rally->finished.set(), done;
    const Clock::time_point now = Clock::now();
    for (; pending < count; ++pending)
      set_timer(*this, now + pending * 7919 % count * 10ns, 0).value();
    return wait_message;
  }
  Next on(int /*ring*/) { return --pending == 0 ? init() : wait_message; }

  Rally* rally;
  long count;
  long pending = 0;
};

FIBER_BENCHMARK(TimersThatFire, ->Arg(100)->Arg(1000)->Arg(10'000)) {
  boot(std::move(IsolateSpec().add<Clockwork>())).value();
  Rally rally{state};
  spawn_isolate(Clockwork{&rally, state.range()}).value();
  rally.finished.wait().value();
}

}  // namespace
