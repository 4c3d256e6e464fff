// Starting, joining, suspending and shielding fibers, and lending them to the blocking pool.
#include <stdexcept>

#include "weft/props/suites/models/model.h"

namespace weft::suites {
namespace {

// Every result is delivered whole, and destroyed once.
class JoinModel final : public Model {
 public:
  explicit JoinModel(const Plot& plot) : nap_(plot.size * 5us) {}

  void begin(Runtime& runtime) override {
    shared_ = runtime.spawn([this] { return work(); }).value();
  }

  void play(const Move& move) override {
    if (move.party.role == kCancelShared) return shared_.cancel();
    const auto body = [this] { return work(); };
    Result<Fiber<Value>> fiber = shared_;
    if (move.party.role == kSpawn) fiber = spawn(body);
    if (move.party.role == kGo) fiber = go(body);
    if (!move.succeeded(fiber)) return;
    const Result<Value> value = fiber->join(move.deadline);
    EXPECT_TRUE(!move.succeeded(value) || (*value != nullptr && **value != nullptr));
  }

  void check_end() override {
    shared_ = {};
    EXPECT_EQ(census_.alive(), 0);
  }

 private:
  enum Role : std::uint8_t { kJoinShared, kSpawn, kGo, kCancelShared };
  using Value = std::shared_ptr<Census::Token>;

  Value work() {
    if (nap_ != 0us) std::ignore = sleep(nap_);
    return std::make_shared<Census::Token>(census_.token());
  }

  Clock::duration nap_;
  Census census_;
  Fiber<Value> shared_;
};

// No child outlives its group, however it comes to end.
class TaskGroupModel final : public Model {
 public:
  explicit TaskGroupModel(const Plot& plot) : children_(plot.size + 1) {}

  void play(const Move& move) override {
    const unsigned role = move.party.role;
    Census census;
    bool has_thrown = false;
    bool was_rethrown = false;
    TaskGroup group;
    for (unsigned i = 0; i < children_; ++i) {
      group.spawn([&, i, token = census.token()] {
        if (role == kReturn) return yield();
        if (role == kOneThrows && i == 0) {
          has_thrown = true;
          throw std::length_error("child");
        }
        const Result<> waited = never_.wait(role == kWait ? move.deadline : Deadline());
        if (role == kWait) move.expect_excuse(error_of(waited));
      });
    }
    if (role == kCancel) group.cancel();
    try {
      group.join();
    } catch (const std::length_error&) {
      was_rethrown = true;
    }
    EXPECT_EQ(was_rethrown, has_thrown);
    EXPECT_EQ(census.alive(), 0);
  }

  void check_stuck(const Stuck& stuck) override {
    EXPECT_EQ(stuck, (Stuck{0, 0, 0, stuck[kWait]}));
  }

 private:
  enum Role : std::uint8_t { kReturn, kOneThrows, kCancel, kWait };

  unsigned children_;
  Event never_;
};

// A suspend ends by its own Waker or not at all, while every Waker is used again and again.
class WakerModel final : public Model {
 public:
  explicit WakerModel(const Plot& /*plot*/) {}

  void play(const Move& move) override {
    if (move.party.role % 2 == 1) {
      for (Slot& slot : slots_) {
        if (!slot.has_waker.load(std::memory_order_acquire)) continue;
        slot.wakes.add();
        slot.waker.wake();
      }
      return yield();
    }
    Slot& slot = slots_.at(move.index * kMostCalls + move.call);
    const auto publish = [&](Waker waker) {
      slot.waker = waker;
      slot.has_waker.store(true, std::memory_order_release);
    };
    const Result<> woken = suspend(publish, move.deadline);
    EXPECT_EQ(slot.resumes.add(), 1);
    EXPECT_TRUE(!move.succeeded(woken) || slot.wakes > 0) << "another suspend's Waker woke it";
  }

  void check_stuck(const Stuck& /*stuck*/) override {
    for (const Slot& slot : slots_) EXPECT_TRUE(slot.wakes == 0 || slot.resumes == 1);
  }

 private:
  struct Slot {
    Waker waker;
    std::atomic<bool> has_waker = false;
    Tally wakes;
    Tally resumes;
  };

  std::array<Slot, kMostParties * kMostCalls> slots_;
};

// A job runs exactly if its call succeeds, and never after that call has returned.
class BlockingModel final : public Model {
 public:
  explicit BlockingModel(const Plot& plot) : threads_(static_cast<int>(plot.size) + 1) {}

  void play(const Move& move) override {
    unsigned runs = 0;
    const auto job = [&] {
      EXPECT_LE(running_.add(), threads_);
      EXPECT_EQ(worker_id(), std::nullopt);
      for (unsigned i = 0; i < 4 * move.party.role; ++i) fence();
      running_.add(-1);
      return ++runs;
    };
    const Result<unsigned> result = blocking(job, move.deadline);
    EXPECT_EQ(runs, move.succeeded(result) ? *result : 0U);
    EXPECT_LE(runs, 1U);
  }

 private:
  int threads_;
  Tally running_;
};

// A cancel never ends a shielded wait, and is still there afterwards.
class ShieldModel final : public Model {
 public:
  explicit ShieldModel(const Plot& /*plot*/) {}

  void play(const Move& move) override {
    const bool was_cancelled = is_cancelled();
    {
      const Shield shield;
      EXPECT_FALSE(is_cancelled());
      if (move.party.role % 2 == 0) {
        EXPECT_OK(turn_.acquire());
        EXPECT_OK(sleep(1us * move.party.role));
        turn_.release();
      } else {
        EXPECT_ERROR(never_.wait(5us), Error::timed_out);
      }
    }
    const Result<> waited = never_.wait(move.deadline);
    move.expect_excuse(error_of(waited));
    EXPECT_TRUE(!was_cancelled || error_of(waited) == Error::cancelled);
  }

  void check_stuck(const Stuck& /*stuck*/) override {
    EXPECT_TRUE(turn_.try_acquire());
    turn_.release();
  }

 private:
  Semaphore turn_{1};
  Event never_;
};

const bool kAdded =
    add_mechanism<JoinModel>("Join") && add_mechanism<TaskGroupModel>("TaskGroup") &&
    add_mechanism<WakerModel>("Waker") && add_mechanism<BlockingModel>("Blocking") &&
    add_mechanism<ShieldModel>("Shield");

}  // namespace
}  // namespace weft::suites
