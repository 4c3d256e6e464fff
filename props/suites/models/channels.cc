// Channels and select: each item that is accepted arrives once and in order, one that is refused
// stays with its sender, and nobody waits beside a partner.
#include "weft/props/suites/models/model.h"

namespace weft::suites {
namespace {

using Label = std::pair<std::size_t, unsigned>;  // The sender, and its call.
using Item = std::unique_ptr<Label>;

Item item_for(const Move& move) { return std::make_unique<Label>(move.index, move.call); }

// A channel, and what each party has put through it.
class Flow {
 public:
  explicit Flow(unsigned capacity) : channel(capacity), capacity_(capacity) {}

  void note_sent(const Move& move, const Result<>& result, const Item& item) {
    EXPECT_EQ(item == nullptr, result.has_value());
    if (passed(move, result)) sent_.at(move.index).emplace_back(move.index, move.call);
  }

  void note_received(const Move& move, const Result<Item>& item) {
    if (!passed(move, item)) return;
    for (const Label& earlier : received_.at(move.index)) {
      EXPECT_TRUE(earlier.first != (*item)->first || earlier < **item) << "out of order";
    }
    received_.at(move.index).push_back(**item);
  }

  void send(const Move& move) {
    Item item = item_for(move);
    const Result<> result = channel.send(std::move(item), move.deadline);
    note_sent(move, result, item);  // NOLINT(bugprone-use-after-move): only if it is sent.
  }

  void close() {
    is_closed_.add();
    channel.close();
  }

  void check_stuck(int senders, int receivers) const {
    const std::size_t queued = all_of(sent_).size() - all_of(received_).size();
    EXPECT_LE(queued, capacity_);
    EXPECT_FALSE(receivers > 0 && (queued > 0 || senders > 0)) << "a receiver waits by an item";
    EXPECT_FALSE(senders > 0 && queued < capacity_) << "a sender waits by room";
    EXPECT_FALSE(senders + receivers > 0 && is_closed_ != 0) << "someone missed the close";
  }

  void check_end() {
    std::vector<Label> received = all_of(received_);
    while (const Result<Item> left = channel.try_recv()) received.push_back(**left);
    EXPECT_THAT(received, testing::UnorderedElementsAreArray(all_of(sent_)));
  }

  Channel<Item> channel;

 private:
  using ByParty = std::array<std::vector<Label>, kMostParties>;

  static std::vector<Label> all_of(const ByParty& parties) {
    std::vector<Label> all;
    for (const auto& labels : parties) all.insert(all.end(), labels.begin(), labels.end());
    return all;
  }

  template <class T>
  bool passed(const Move& move, const Result<T>& result) const {
    return !(error_of(result) == Error::closed && is_closed_ != 0) && move.succeeded(result);
  }

  std::size_t capacity_;
  ByParty sent_;
  ByParty received_;
  Tally is_closed_;
};

class ChannelModel final : public Model {
 public:
  explicit ChannelModel(const Plot& plot) : flow_(plot.size) {}

  void play(const Move& move) override {
    if (move.party.role == kSend) return flow_.send(move);
    if (move.party.role == kRecv)
      return flow_.note_received(move, flow_.channel.recv(move.deadline));
    if (move.call == kMostCalls - 1) return flow_.close();
    if (move.party.role == kTrySend) {
      Item item = item_for(move);
      const Result<> result = flow_.channel.try_send(std::move(item));
      // NOLINTNEXTLINE(bugprone-use-after-move): only if it is sent.
      if (error_of(result) != Error::full) flow_.note_sent(move, result, item);
    } else if (const auto item = flow_.channel.try_recv(); error_of(item) != Error::empty) {
      flow_.note_received(move, item);
    }
  }

  void check_stuck(const Stuck& stuck) override { flow_.check_stuck(stuck[kSend], stuck[kRecv]); }
  void check_end() override { flow_.check_end(); }

 private:
  enum Role : std::uint8_t { kSend, kRecv, kTrySend, kTryRecv };

  Flow flow_;
};

class SelectModel final : public Model {
 public:
  explicit SelectModel(const Plot& plot) : left_(plot.size), right_(plot.size / 2) {}

  void play(const Move& move) override {
    if (move.party.role == kPlainSendRight) {
      return move.call == kMostCalls - 1 ? right_.close() : right_.send(move);
    }
    Item item = item_for(move);
    int happened = 0;
    const auto send_to = [&](Flow& flow) {
      return on_send(flow.channel, std::move(item), [&](Result<> sent) {
        ++happened;
        flow.note_sent(move, sent, item);
      });
    };
    const auto recv_from = [&](Flow& flow) {
      return on_recv(flow.channel, [&](const Result<Item>& received) {
        ++happened;
        EXPECT_NE(item, nullptr);
        flow.note_received(move, received);
      });
    };
    const auto choose = [&](auto first, auto second) {
      return select(std::move(first), std::move(second), on_deadline(move.deadline, [&] {
                      ++happened;
                      move.expect_excuse(Error::timed_out);
                    }));
    };
    Result<> result;
    if (move.party.role == kSendEither) result = choose(send_to(left_), send_to(right_));
    if (move.party.role == kRecvEither) result = choose(recv_from(left_), recv_from(right_));
    if (move.party.role == kSendLeftOrRecvRight) result = choose(send_to(left_), recv_from(right_));
    EXPECT_EQ(happened, move.succeeded(result) ? 1 : 0);
  }

  void check_stuck(const Stuck& stuck) override {
    left_.check_stuck(stuck[kSendEither] + stuck[kSendLeftOrRecvRight], stuck[kRecvEither]);
    right_.check_stuck(stuck[kSendEither] + stuck[kPlainSendRight],
                       stuck[kRecvEither] + stuck[kSendLeftOrRecvRight]);
  }

  void check_end() override {
    left_.check_end();
    right_.check_end();
  }

 private:
  enum Role : std::uint8_t { kSendEither, kRecvEither, kSendLeftOrRecvRight, kPlainSendRight };

  Flow left_;
  Flow right_;
};

const bool kAdded = add_mechanism<ChannelModel>("Channel") && add_mechanism<SelectModel>("Select");

}  // namespace
}  // namespace weft::suites
