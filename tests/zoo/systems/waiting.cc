// Bugs in how tasks wait, wake and give up.
#include <deque>

#include "weft/runtime/fiber.h"
#include "weft/tests/zoo/zoo.h"

namespace weft::zoo {
namespace {

using namespace std::chrono_literals;

// https://github.com/scylladb/seastar/pull/1488
// A worker signals the reactor only if that is idle. Each writes and then reads what the other
// writes, so at least one must see the other, or the reactor sleeps on a completion.
struct Reactor {
  static constexpr int kCompletions = 2;

  void run() {
    for (int taken = 0; taken < kCompletions; taken = queued.load(std::memory_order_acquire)) {
      is_idle.store(true, std::memory_order_relaxed);
      fence();  // Orders the store before the load.
      if (queued.load(std::memory_order_relaxed) == taken) signal.acquire().value();
      is_idle.store(false, std::memory_order_relaxed);
    }
  }

  void run_beside(const std::function<void(int)>& complete) {
    TaskGroup worker;
    worker.spawn([&] {
      for (int count = 1; count <= kCompletions; ++count) complete(count);
    });
    run();
  }

  Atomic<int> queued;
  Atomic<bool> is_idle;
  Semaphore signal{0};
};

void lost_wakeup_weak_fence(Version version) {
  Reactor reactor;
  reactor.run_beside([&](int count) {
    reactor.queued.store(count, std::memory_order_release);
    // Only a sequentially consistent fence keeps a load behind a store.
    fence(version == Version::fixed ? std::memory_order_seq_cst : std::memory_order_acq_rel);
    if (reactor.is_idle.load(std::memory_order_relaxed)) reactor.signal.release();
  });
}

void lost_wakeup_swapped_steps(Version version) {
  Reactor reactor;
  reactor.run_beside([&](int count) {
    if (version == Version::fixed) reactor.queued.store(count);
    const bool must_signal = reactor.is_idle.load();
    if (version == Version::buggy) reactor.queued.store(count);
    if (must_signal) reactor.signal.release();
  });
}

// https://github.com/python/cpython/pull/1031
// An unlock wakes only the first waiter. If that one is cancelled, it must pass the turn on.
class QueueLock {
 public:
  explicit QueueLock(Version version) : version_(version) {}

  bool lock() {
    Event turn;
    {
      const Lock guard(mutex_);
      if (!is_locked_ && waiters_.empty()) return is_locked_ = true;
      waiters_.push_back(&turn);
    }
    const bool was_woken = turn.wait().has_value();
    const Lock guard(mutex_);
    std::erase(waiters_, &turn);
    if (was_woken && !is_cancelled()) return is_locked_ = true;
    if (version_ == Version::fixed && !is_locked_) wake_first();
    return false;
  }

  void unlock() {
    const Lock guard(mutex_);
    is_locked_ = false;
    wake_first();
  }

 private:
  void wake_first() {
    if (!waiters_.empty()) waiters_.front()->set();
  }

  Version version_;
  Mutex mutex_;
  bool is_locked_ = false;
  std::deque<Event*> waiters_;
};

void cancelled_waiter_swallows_hand_off(Version version) {
  QueueLock lock(version);
  TaskGroup users;
  for (int i = 0; i < 4; ++i) {
    users.spawn([&] {
      if (!lock.lock()) return;
      std::ignore = sleep(1ms);
      lock.unlock();
    });
  }
}

// https://github.com/python/asyncio/issues/343
// The receive is a task of its own, which can still take an item after its caller has timed out.
Result<int> receive_within(Channel<int>& queue, Clock::duration limit, Version version) {
  const Fiber<Result<int>> inner = spawn([&] { return queue.recv(); }).value();
  if (const auto in_time = inner.join(limit)) return *in_time;
  inner.cancel();
  const Result<int> late = inner.join().value();
  if (version == Version::fixed && late) return late;
  return std::unexpected(make_error_code(Error::timed_out));
}

void timeout_loses_item(Version version) {
  constexpr int kItems = 4;
  Channel<int> queue(kItems);
  TaskGroup producer;
  producer.spawn([&] {
    for (int item = 0; item < kItems; ++item) {
      sleep(1ms * random_below(10)).value();
      queue.send(item).value();
    }
  });
  int received = 0;
  for (int i = 0; i < kItems; ++i)
    if (receive_within(queue, 5ms, version)) ++received;
  producer.join();
  while (queue.try_recv()) ++received;
  always(received == kItems, "each item is received or still queued");
}

const Exhibit kWaiting = {
    {"lost_wakeup_weak_fence", lost_wakeup_weak_fence, "deadlock"},
    {"lost_wakeup_swapped_steps", lost_wakeup_swapped_steps, "deadlock"},
    {"cancelled_waiter_swallows_hand_off", cancelled_waiter_swallows_hand_off, "deadlock",
     Fault::fiber_cancel},
    {"timeout_loses_item", timeout_loses_item, "each item is received or still queued"},
};

}  // namespace
}  // namespace weft::zoo
