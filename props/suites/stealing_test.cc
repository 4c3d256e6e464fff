#include "weft/props/property.h"
#include "weft/sim/simulation.h"

namespace weft::suites {
namespace {

// The idle worker gives up its watch after some hundreds of microseconds, so for some delay the
// spawn comes just as it does. If neither notices the other, the spinning never ends.
WEFT_PROPERTY(Stealing, NoticesATaskQueuedAtAnyMoment, (std::uint16_t delay), .workers = 2,
              .runs = 2000, .grain = Grain::internals, .step_limit = 100'000) {
  const Clock::time_point end = Clock::now() + std::chrono::microseconds(300 + delay % 200);
  Atomic<bool> has_run;
  while (Clock::now() < end) has_run.load();
  const Fiber<> task = spawn([&] { has_run.store(true); }).value();
  while (!has_run.load()) {
  }
  EXPECT_TRUE(task.join());
}

// Time is simulated, so this does not depend on the machine.
WEFT_PROPERTY(Ticks, AreShortBesideLongSlices, (), .workers = 1, .runs = 10,
              .grain = Grain::internals) {
  constexpr auto kSlice = std::chrono::microseconds(20);
  int slices = 0;
  TaskGroup group;
  group.spawn([&] {
    for (; !is_cancelled(); ++slices, yield()) {
      for (const Clock::time_point end = Clock::now() + kSlice; Clock::now() < end;) {
      }
    }
  });
  while (slices < 300) yield();
  const int before = slices;
  EXPECT_TRUE(sleep(kSlice));
  EXPECT_LT(slices - before, 10);
  group.cancel();
}

// Lets one thread run until `delay` steps after it has forced a visit, as a thief does, and then
// the other.
class TakeTurnsStealing final : public sim::Chooser, public sim::Listener {
 public:
  explicit TakeTurnsStealing(int delay) : delay_(delay) {}

  sim::Candidate* pick(const sim::Decision& decision) override {
    constexpr int kLongestTurn = 301;
    const bool is_first = decision.candidates[0] == decision.previous;
    if (--steps_left_ > 0) return decision.candidates[is_first ? 0 : 1];
    steps_left_ = kLongestTurn;
    return decision.candidates[is_first ? 1 : 0];
  }
  std::uint32_t draw(sim::ChoiceKey /*key*/, std::uint32_t /*bound*/) override { return 0; }

  void on_event(const sim::Event& event) override {
    if (event.what == "heavy_fence") steps_left_ = delay_;
  }
  void on_failure(sim::FailureKind /*kind*/, std::string_view message, Site /*site*/) override {
    ADD_FAILURE() << delay_ << ": " << message;
  }

 private:
  int delay_;
  int steps_left_ = 0;
};

TEST(Stealing, NeverPassesATaskToAndFroUnrun) {
  std::vector<sim::Departure> room(100'000);
  for (int delay = 1; delay < 40; ++delay) {
    TakeTurnsStealing adversary(delay);
    sim::Record record{.departures = room};
    int rounds = 0;
    sim::simulate({adversary, adversary, record, Grain::internals, room.size(), true}, [&] {
      EXPECT_TRUE(Runtime({.workers = 2}).run([&] {
        for (; rounds < 30; ++rounds) {
          go([] {
            for (int step = 0; step < 100; ++step) fence();
          }).value();
        }
      }));
    });
    EXPECT_EQ(rounds, 30);
  }
}

}  // namespace
}  // namespace weft::suites
