// Boost.Fiber on one thread, set up to be as fast as it can be.
#include <array>
#include <boost/fiber/all.hpp>
#include <deque>
#include <utility>
#include <vector>

#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

namespace fibers = boost::fibers;
using Channel = fibers::buffered_channel<long>;  // It holds one less than its capacity.

// Stacks of 16 KiB with no guard, which are reused.
struct CachedStack {
  static constexpr std::size_t kSize = std::size_t{16} * 1024;
  static inline std::vector<void*>& spare = *new std::vector<void*>;

  static boost::context::stack_context allocate() {
    if (spare.empty()) spare.push_back((new std::array<char, kSize>)->end());
    boost::context::stack_context stack;
    stack.size = kSize;
    stack.sp = spare.back();
    spare.pop_back();
    return stack;
  }
  static void deallocate(boost::context::stack_context& stack) { spare.push_back(stack.sp); }
};

// The stock order walks a tree breadth first, and needs gigabytes for that.
class DepthFirst : public fibers::algo::round_robin {
 public:
  void awakened(fibers::context* fiber) noexcept override {
    if (!fiber->is_context(fibers::type::dispatcher_context)) return ready_.push_back(fiber);
    dispatcher_ = fiber;
  }
  // The dispatcher frees what has ended, so it needs a regular turn.
  fibers::context* pick_next() noexcept override {
    if (ready_.empty() || (dispatcher_ != nullptr && ++picks_ % 64 == 0)) {
      return std::exchange(dispatcher_, nullptr);
    }
    fibers::context* next = ready_.back();
    ready_.pop_back();
    return next;
  }
  bool has_ready_fibers() const noexcept override { return !ready_.empty(); }
  void suspend_until(const std::chrono::steady_clock::time_point& /*time*/) noexcept override {}
  void notify() noexcept override {}

 private:
  std::vector<fibers::context*> ready_;
  fibers::context* dispatcher_ = nullptr;
  unsigned picks_ = 0;
};

template <class Body>
fibers::fiber start(Body body, fibers::launch policy = fibers::launch::post) {
  return {policy, std::allocator_arg, CachedStack(), std::move(body)};
}

template <class Body>
void spawn_and_join(int count, const Body& body) {
  std::vector<fibers::fiber> all;
  all.reserve(count);
  for (int i = 0; i < count; ++i) all.push_back(start([&body, i] { body(i); }));
  for (fibers::fiber& fiber : all) fiber.join();
}

template <int kTasks>
Measurement yield(Parameters parameters) {
  Stopwatch watch;
  spawn_and_join(kTasks, [&](int id) {
    boost::this_fiber::yield();
    if (id == 0) watch = {};
    for (long i = parameters.n / kTasks; i > 0; --i) boost::this_fiber::yield();
  });
  return watch.nanoseconds_each(parameters.n);
}

Measurement spawn(Parameters parameters) {
  const Stopwatch watch;
  for (long i = divide(parameters.n, kBatch); i > 0; --i) spawn_and_join(kBatch, [](int /*id*/) {});
  return watch.nanoseconds_each(parameters.n);
}

long sum_tree(long first, long size) {
  if (size == 1) return first;
  const long part = size / kSkynetWidth;
  std::array<long, kSkynetWidth> sums{};
  std::array<fibers::fiber, kSkynetWidth> children;
  for (int i = 0; i < kSkynetWidth; ++i) {
    children[i] =
        start([=, &sums] { sums[i] = sum_tree(first + i * part, part); }, fibers::launch::dispatch);
  }
  long sum = 0;
  for (int i = 0; i < kSkynetWidth; ++i) children[i].join(), sum += sums[i];
  return sum;
}

Measurement skynet(Parameters parameters) {
  const long n = parameters.n;
  require_power_of_ten(n);
  fibers::use_scheduling_algorithm<DepthFirst>();
  const Stopwatch watch;
  start([n] { require(sum_tree(0, n) == n * (n - 1) / 2, "wrong sum"); }).join();
  return watch.milliseconds();
}

Measurement pingpong(Parameters parameters) {
  Channel ping(2);
  Channel pong(2);
  const Stopwatch watch;
  spawn_and_join(2, [&](int id) {
    for (long i = parameters.n / 2; i > 0; --i) {
      id == 0 ? (ping.push(i), void(pong.value_pop())) : void(pong.push(ping.value_pop()));
    }
  });
  return watch.nanoseconds_each(parameters.n);
}

Measurement ring(Parameters parameters) {
  std::deque<Channel> inboxes;
  for (int i = 0; i < kRingSize; ++i) inboxes.emplace_back(kRingCapacity);
  const Stopwatch watch;
  spawn_and_join(kRingSize, [&](int id) {
    Channel& in = inboxes[id];
    Channel& out = inboxes[(id + 1) % kRingSize];
    long token = id;
    for (long i = parameters.n / kRingSize; i > 0; --i) out.push(token), token = in.value_pop();
  });
  return watch.messages_a_second(parameters.n);
}

Measurement idle(Parameters parameters) {
  Channel never(2);
  const MemoryMeter meter;
  for (long i = parameters.n; i > 0; --i) {
    start([&, item = 0L]() mutable { never.pop(item); }, fibers::launch::dispatch).detach();
  }
  const Measurement measured = meter.bytes_each(parameters.n);
  never.close();
  boost::this_fiber::yield();
  return measured;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("boost-fiber",
             {{"yield2", yield<2>},
              {"yield10k", yield<10'000>},
              {"spawn", spawn},
              {"skynet", skynet},
              {"pingpong", pingpong},
              {"ring", ring},
              {"idle1m", idle}},
             argc, argv);
}
