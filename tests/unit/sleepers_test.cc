#include "weft/runtime/scheduler/sleepers.h"

#include <array>

#include <gtest/gtest.h>

namespace weft::detail {
namespace {

struct CountingPort final : Port {
  Result<> open() override { return {}; }
  void enter(std::optional<unsigned> /*core*/, const Pulse& /*pulse*/) override {}
  void leave() override {}
  void submit(Operation& /*operation*/) override {}
  void cancel(Operation& /*operation*/) override {}
  List<Operation> reap() override { return {}; }
  void sleep(Deadline /*deadline*/) override {}
  void wake() override { ++wakes; }

  int wakes = 0;
};

TEST(Sleepers, NewWorkWakesOneOfMany) {
  using Rest = Sleepers::Rest;
  CountingPort port;
  Sleepers sleepers;
  std::array<Sleeper, 7> idle;  // An eighth worker is busy.
  const auto lie_down = [&](Sleeper& sleeper, bool tired_of_watching) {
    sleeper.port = &port;
    return sleepers.lie_down(
        sleeper, idle.size() + 1, tired_of_watching, [] { return false; }, [] { return true; });
  };
  const auto queue_tasks = [&] {
    for (int i = 0; i < 100; ++i) {
      if (sleepers.want_watcher()) sleepers.recruit_watcher();
    }
  };

  for (Sleeper& sleeper : idle) {
    EXPECT_EQ(lie_down(sleeper, false), &sleeper == idle.data() ? Rest::nap : Rest::sleep);
  }
  queue_tasks();
  EXPECT_EQ(port.wakes, 0) << "the watcher will see them";

  EXPECT_TRUE(sleepers.get_up(idle[0]));
  EXPECT_EQ(lie_down(idle[0], true), Rest::confirm);
  queue_tasks();
  EXPECT_EQ(port.wakes, 1);
}

}  // namespace
}  // namespace weft::detail
