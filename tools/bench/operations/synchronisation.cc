// Each type on its own, and then handing over to another fiber and back.
#include "weft/tools/bench/operations/backend.h"

namespace {

using namespace weft;
using namespace std::chrono_literals;

// A fiber that calls `answer` until it fails.
class Partner {
 public:
  template <class Answer>
  explicit Partner(Answer answer) {
    group_.spawn([answer] {
      while (answer()) {
      }
    });
  }
  ~Partner() { group_.cancel(); }

 private:
  TaskGroup group_;
};

FIBER_BENCHMARK(MutexLockAndUnlock) {
  Mutex mutex;
  REPEAT(mutex.lock(), mutex.unlock());
}

FIBER_BENCHMARK(MutexThereAndBack) {
  Mutex mutex;
  const Partner partner([&] { return mutex.lock_or_cancel() && (mutex.unlock(), true); });
  const Lock lock(mutex);
  yield();
  REPEAT(mutex.unlock(), mutex.lock());
}

FIBER_BENCHMARK(SemaphoreReleaseAndAcquire) {
  Semaphore semaphore(0);
  REPEAT((semaphore.release(), semaphore.acquire()));
}

FIBER_BENCHMARK(SemaphoreThereAndBack) {
  Semaphore there(0);
  Semaphore back(0);
  const Partner partner([&] { return there.acquire() && (back.release(), true); });
  REPEAT((there.release(), back.acquire()));
}

FIBER_BENCHMARK(EventThereAndBack) {
  Event there;
  Event back;
  const Partner partner([&] { return there.wait() && (there.reset(), back.set(), true); });
  REPEAT((back.reset(), there.set(), back.wait()));
}

FIBER_BENCHMARK(ConditionVariableThereAndBack) {
  Mutex mutex;
  ConditionVariable changed;
  const auto answer = [&] {
    const Lock lock(mutex);
    changed.notify_one();
    return changed.wait(lock);
  };
  const Partner partner(answer);
  REPEAT(answer());
}

FIBER_BENCHMARK(ChannelSendAndRecv) {
  Channel<long> channel(1);
  REPEAT((channel.send(1).value(), channel.recv()));
}

FIBER_BENCHMARK(ChannelThereAndBack, ->ArgName("deadline")->DenseRange(0, 1)) {
  Channel<long> there(0);
  Channel<long> back(0);
  const Partner partner([&] { return there.recv() && back.send(1); });
  const Deadline deadline = state.range() != 0 ? Deadline(100'000h) : Deadline();
  REPEAT((there.send(1, deadline).value(), back.recv(deadline)));
}

constexpr auto kIgnore = [](const Result<long>& /*item*/) {};

FIBER_BENCHMARK(SelectOfTwoThatIsReady) {
  Channel<long> quiet(1);
  Channel<long> busy(1);
  REPEAT((busy.send(1).value(), select(on_recv(quiet, kIgnore), on_recv(busy, kIgnore))));
}

FIBER_BENCHMARK(SelectOfTwoThereAndBack) {
  Channel<long> quiet(0);
  Channel<long> there(1);
  Channel<long> back(1);
  const Partner partner([&] { return there.recv() && back.send(1); });
  REPEAT((there.send(1).value(), select(on_recv(quiet, kIgnore), on_recv(back, kIgnore))));
}

FIBER_BENCHMARK(AtomicAdd) {
  Atomic<long> count;
  REPEAT(count.fetch_add(1));
}

FIBER_BENCHMARK(Fence) { REPEAT(fence()); }

}  // namespace
