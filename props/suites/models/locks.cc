// Locks and signals: nothing that is handed over is lost or doubled. What they guard is plain data,
// so that ThreadSanitizer checks their ordering.
#include "weft/props/suites/models/model.h"

namespace weft::suites {
namespace {

class MutexModel final : public Model {
 public:
  explicit MutexModel(const Plot& /*plot*/) {}

  void play(const Move& move) override {
    Guarded& first = guarded_.at(move.index == 2 ? 1 : 0);
    if (move.party.role == kLockOrCancel) {
      if (!move.succeeded(first.mutex.lock_or_cancel(move.deadline))) return;
    } else if (move.party.role == kTryLock) {
      if (!first.mutex.try_lock()) return;
    } else {
      first.mutex.lock();
    }
    first.use();
    if (move.party.role == kLockBoth && &first != &guarded_[1]) {
      const Lock lock(guarded_[1].mutex);
      guarded_[1].use();
    }
    first.mutex.unlock();
  }

  void check_end() override {
    for (const Guarded& each : guarded_) EXPECT_EQ(each.count, each.uses);
  }

 private:
  enum Role : std::uint8_t { kLock, kLockOrCancel, kTryLock, kLockBoth };

  struct Guarded {
    void use() {
      const int before = count;
      uses.add();
      yield();
      count = before + 1;
    }

    Mutex mutex;
    int count = 0;
    Tally uses;
  };

  std::array<Guarded, 2> guarded_;
};

class SemaphoreModel final : public Model {
 public:
  explicit SemaphoreModel(const Plot& plot) : semaphore_(plot.size) {
    permits_.add(static_cast<int>(plot.size));
  }

  void play(const Move& move) override {
    if (move.party.role == kRelease) {
      const unsigned count = 1 + move.call % 2;
      permits_.add(static_cast<int>(count));
      return semaphore_.release(count);
    }
    if (move.party.role == kTryAcquire ? semaphore_.try_acquire()
                                       : move.succeeded(semaphore_.acquire(move.deadline))) {
      EXPECT_GE(permits_.add(-1), 0);
    }
  }

  void check_stuck(const Stuck& stuck) override {
    EXPECT_TRUE(stuck == Stuck() || permits_ == 0) << "someone waits by a permit";
  }

  void check_end() override {
    while (semaphore_.try_acquire()) permits_.add(-1);
    EXPECT_EQ(permits_, 0);
  }

 private:
  enum Role : std::uint8_t { kRelease, kTryAcquire };  // The others acquire.

  Semaphore semaphore_;
  Tally permits_;
};

class EventModel final : public Model {
 public:
  explicit EventModel(const Plot& /*plot*/) {}

  void play(const Move& move) override {
    if (move.party.role == kSet) {
      sets_.add();
      event_.set();
    } else if (move.party.role == kReset) {
      resets_.add();
      event_.reset();
    } else if (move.succeeded(event_.wait(move.deadline))) {
      EXPECT_GT(sets_, 0);
    }
  }

  void check_stuck(const Stuck& stuck) override {
    EXPECT_TRUE(stuck == Stuck() || !event_.is_set()) << "someone waits for what is set";
    EXPECT_TRUE(resets_ > 0 || event_.is_set() == (sets_ > 0));
  }

 private:
  enum Role : std::uint8_t { kSet, kReset };  // The others wait.

  Event event_;
  Tally sets_;
  Tally resets_;
};

// Tokens under a mutex. One that lies beside a waiter shows that a notification was swallowed.
class ConditionModel final : public Model {
 public:
  explicit ConditionModel(const Plot& /*plot*/) {}

  void play(const Move& move) override {
    std::unique_lock lock(mutex_);
    if (move.party.role == kNotifyOne) {
      ++tokens_;
      return changed_.notify_one();
    }
    if (move.party.role == kNotifyAll) {
      tokens_ += 2;
      lock.unlock();
      return changed_.notify_all();
    }
    if (move.party.role == kWaitUntil) {
      const auto has_token = [this] { return tokens_ > 0; };
      if (!move.succeeded(changed_.wait(lock, has_token, move.deadline))) return;
    }
    while (move.party.role == kWait && tokens_ == 0) {
      if (!move.succeeded(changed_.wait(lock, move.deadline))) return;
    }
    EXPECT_GE(--tokens_, 0);
  }

  void check_stuck(const Stuck& stuck) override {
    EXPECT_EQ(stuck[kNotifyOne] + stuck[kNotifyAll], 0);
    EXPECT_TRUE(stuck == Stuck() || tokens_ == 0) << "someone waits by a token";
  }

 private:
  enum Role : std::uint8_t { kWait, kNotifyOne, kWaitUntil, kNotifyAll };

  Mutex mutex_;
  ConditionVariable changed_;
  int tokens_ = 0;
};

const bool kAdded =
    add_mechanism<MutexModel>("Mutex") && add_mechanism<SemaphoreModel>("Semaphore") &&
    add_mechanism<EventModel>("Event") && add_mechanism<ConditionModel>("ConditionVariable");

}  // namespace
}  // namespace weft::suites
