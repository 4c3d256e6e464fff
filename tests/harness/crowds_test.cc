// Runs with more tasks ready at once than a strategy looks at.
#include <list>

#include "weft/sim/lineup.h"
#include "weft/sim/random.h"
#include "weft/tests/harness/find.h"

namespace weft::props {
namespace {

class Lineups : public testing::Test {
 protected:
  void fill(std::size_t count) {
    for (sim::Candidate& each : std::span(candidates).first(count)) add(each);
  }
  void add(sim::Candidate& candidate) { lineup.add(candidate), model.push_back(&candidate); }
  void move_to_back(std::size_t position) {
    sim::Candidate& moved = *lineup.all()[position];
    lineup.remove(moved), model.remove(&moved);
    add(moved);
  }

  std::vector<sim::Candidate> candidates{600};
  sim::Lineup lineup;
  std::list<sim::Candidate*> model;
  sim::Random random{1};
};

TEST_F(Lineups, OfAFewKeepTheirOrder) {
  fill(200);
  for (int i = 0; i < 2000; ++i) move_to_back(random.below(200));
  EXPECT_TRUE(std::ranges::equal(lineup.all(), model));
}

TEST_F(Lineups, OfACrowdTakeTurnsAndLoseNobody) {
  fill(600);
  for (int i = 0; i < 2000; ++i) move_to_back(0);
  EXPECT_TRUE(std::ranges::equal(lineup.all(), model));
  for (int i = 0; i < 4000; ++i) move_to_back(random.below(600));
  EXPECT_TRUE(std::ranges::is_permutation(lineup.all(), model));
}

#ifndef WEFT_TSAN  // It takes a millisecond to start each fiber.
TEST(Crowds, ARaceBetweenTwoInTheMiddleIsFound) {
  const Subject subject = make_subject([] {
    Event start;
    Atomic<int> count;
    TaskGroup group;
    for (int id = 0; id < 600; ++id) {
      group.spawn([&, id] {
        start.wait().value();
        id == 200 || id == 400 ? count.store(count.load() + 1) : yield();
      });
    }
    start.set();
    group.join();
    EXPECT_EQ(count.load(), 2);
  });
  EXPECT_TRUE(Search(subject, {.most_runs = 200}).run_from(0).failure);
}
#endif

}  // namespace
}  // namespace weft::props
