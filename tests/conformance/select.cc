#include <memory>

#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

auto word_from(Channel<int>& channel, std::string name) {
  return on_recv(channel, [name = std::move(name)](Result<int> item) {
    return name + ' ' + (item ? std::to_string(*item) : "closed");
  });
}

FIBER_TEST(Select, WaitsForTheFirstAndLeavesTheOthers, 2) {
  Channel<int> left(0);
  Channel<int> right(0);
  TaskGroup group;
  group.spawn([&] { EXPECT_OK(right.send(7)); });
  EXPECT_EQ(select(word_from(left, "left"), word_from(right, "right")), "right 7");
  EXPECT_ERROR(left.try_send(1), Error::full);
  group.spawn([&] { left.close(); });
  EXPECT_EQ(select(word_from(left, "left"), word_from(right, "right")), "left closed");
}

FIBER_TEST(Select, TakesTheEarliestDeadlineOnlyIfNothingIsReady, 1) {
  Channel<int> channel(1);
  const auto after = [](Deadline deadline, const char* word) {
    return on_deadline(deadline, [word] { return std::string(word); });
  };
  EXPECT_EQ(select(after(24h, "late"), word_from(channel, "item"), after(9us, "soon")), "soon");
  EXPECT_OK(channel.send(1));
  EXPECT_EQ(select(after(0s, "now"), word_from(channel, "item")), "item 1");
}

FIBER_TEST(Select, MovesAnItemOnlyIfItIsSent, 1) {
  Channel<std::unique_ptr<int>> channel(1);
  for (const bool has_room : {true, false}) {
    auto item = std::make_unique<int>(7);
    EXPECT_EQ(
        select(on_send(channel, std::move(item), [](Result<> sent) { return sent.has_value(); }),
               on_deadline(0s, [] { return false; })),
        has_room);
    EXPECT_EQ(item == nullptr, has_room);  // NOLINT(bugprone-use-after-move)
  }
}

FIBER_TEST(Select, DoesNotMeetItself, 1) {
  Channel<int> channel(0);
  const auto fail = [](auto /*result*/) { ADD_FAILURE(); };
  const int item = 1;
  EXPECT_OK(select(on_send(channel, item, fail), on_recv(channel, fail), on_deadline(9us, [] {})));
}

FIBER_TEST(Select, TakesAnyNumberOfChannels, 2) {
  std::vector<std::unique_ptr<Channel<int>>> channels;
  std::vector<decltype(word_from(*channels[0], ""))> cases;
  for (int i = 0; i < 20; ++i) {
    channels.push_back(std::make_unique<Channel<int>>(0));
    cases.push_back(word_from(*channels.back(), std::to_string(i)));
  }
  TaskGroup group;
  group.spawn([&] { EXPECT_OK(channels[13]->send(7)); });
  EXPECT_EQ(select(std::move(cases)), "13 7");
}

FIBER_TEST(Select, HandlerMayBlockAndThrow, 1) {
  Channel<int> channel(1);
  EXPECT_OK(channel.send(1));
  const auto handler = [&](Result<int> item) {
    EXPECT_OK(channel.send(*item + 1));
    yield();
    throw std::range_error("handler");
  };
  EXPECT_THROW(std::ignore = select(on_recv(channel, handler)), std::range_error);
  EXPECT_EQ(channel.try_recv(), 2);
}

}  // namespace
}  // namespace weft::conformance
