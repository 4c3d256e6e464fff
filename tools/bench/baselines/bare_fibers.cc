// The floor under the fiber and simulator workloads: Weft's context switch and guarded stacks, with
// the least else that does the work. There is no second worker, cancellation, deadline, handle,
// exception or strategy.
#include <array>
#include <random>
#include <vector>

#include "weft/runtime/execution/stack.h"
#include "weft/runtime/execution/switch.h"
#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

using namespace weft::detail;

// At the top of its stack.
struct Fiber : Continuation {
  Fiber* next = nullptr;
  Stack* stack = nullptr;
  const void* body = nullptr;
  int id = 0;
};

StackPool* stacks;
Fiber main_fiber;
Fiber* running = &main_fiber;
Fiber* first_ready;
Fiber** last_ready = &first_ready;

[[gnu::always_inline]] inline void wake(Fiber& fiber) {
  fiber.next = nullptr;
  *std::exchange(last_ready, &fiber.next) = &fiber;
}

// The main fiber runs when no other can.
[[gnu::always_inline]] inline Fiber& take_next() {
  if (first_ready == nullptr) return main_fiber;
  Fiber& next = *std::exchange(first_ready, first_ready->next);
  if (first_ready == nullptr) last_ready = &first_ready;
  return next;
}

[[gnu::always_inline]] inline void switch_to(Fiber& next) {
  if (&next != running) switch_bare(*std::exchange(running, &next), next);
}

// `body` gets the id, and returns the fiber to run after it.
template <class Body>
[[gnu::always_inline]] inline Fiber& make(const Body& body, int id) {
  Stack& stack = *stacks->take(*this_thread().caches).value();
  std::byte* top = stack.top() - sizeof(Fiber);
  Fiber& fiber = *new (top) Fiber{{}, nullptr, &stack, &body, id};
  prepare_stack(fiber, stack.bottom, top, [](Continuation* self, Continuation* from) {
    begin_stack(from);
    const auto& own = static_cast<Fiber&>(*self);
    running = &(*static_cast<const Body*>(own.body))(own.id);
    StackPool::give_back(*this_thread().caches, *own.stack);
    exit_stack(*running);
  });
  return fiber;
}

template <class Body>
void run_all(int count, Body body) {
  const auto then_next = [&](int id) -> Fiber& { return body(id), take_next(); };
  for (int id = 0; id < count; ++id) wake(make(then_next, id));
  switch_to(take_next());
}

Measurement yield(Parameters parameters) {
  constexpr int kTasks = 10'000;
  Stopwatch watch;
  run_all(kTasks, [&](int id) {
    for (long i = -1; i < parameters.n / kTasks; ++i) {
      if (id == 0 && i == 0) watch = {};
      wake(*running);
      switch_to(take_next());
    }
  });
  return watch.nanoseconds_each(parameters.n);
}

Measurement spawn(Parameters parameters) {
  const Stopwatch watch;
  for (long i = divide(parameters.n, kBatch); i > 0; --i) run_all(kBatch, [](int /*id*/) {});
  return watch.nanoseconds_each(parameters.n);
}

long sum_tree(long first, long size) {
  if (size == 1) return first;
  long sum = 0;
  const auto child = [&, parent = running, part = size / kSkynetWidth](int id) -> Fiber& {
    sum += sum_tree(first + id * part, part);
    return *parent;
  };
  for (int id = 0; id < kSkynetWidth; ++id) switch_to(make(child, id));
  return sum;
}

Measurement skynet(Parameters parameters) {
  const long n = parameters.n;
  require_power_of_ten(n);
  const Stopwatch watch;
  require(sum_tree(0, n) == n * (n - 1) / 2, "wrong sum");
  return watch.milliseconds();
}

// For one sender and one receiver.
class Channel {
 public:
  [[gnu::always_inline]] void send(long item) {
    while (sent_ - received_ == items_.size()) wait();
    items_[sent_++ % items_.size()] = item;
    if (waiter_ != nullptr) wake(*std::exchange(waiter_, nullptr));
  }

  [[gnu::always_inline]] long recv() {
    while (sent_ == received_) wait();
    if (waiter_ != nullptr) wake(*std::exchange(waiter_, nullptr));
    return items_[received_++ % items_.size()];
  }

 private:
  [[gnu::always_inline]] void wait() {
    waiter_ = running;
    switch_to(take_next());
  }

  Fiber* waiter_ = nullptr;
  std::size_t sent_ = 0;
  std::size_t received_ = 0;
  std::array<long, kRingCapacity> items_{};
};

// The first `tokens` of the fibers start by sending.
Stopwatch pass_tokens(long n, int size, int tokens) {
  std::vector<Channel> inboxes(size);
  const long rounds = divide(n, size);
  long sum = 0;
  const Stopwatch watch;
  run_all(size, [&](int id) {
    Channel& in = inboxes[id];
    Channel& out = inboxes[(id + 1) % size];
    long token = id;
    for (long i = 0; i < rounds; ++i)
      id < tokens ? void((out.send(token), token = in.recv())) : out.send(in.recv());
    if (id < tokens) sum += token + 1;
  });
  require(sum == static_cast<long>(tokens) * (tokens + 1) / 2, "wrong tokens");
  return watch;
}

// N schedules, in which 3 tasks take turns at random for so many steps each.
template <int kSteps>
Measurement schedules(Parameters parameters) {
  std::minstd_rand random;
  std::array<Fiber*, 3> tasks{};
  std::array<std::uint8_t, tasks.size() * (kSteps + 1)> record{};
  const Stopwatch watch;
  for (long run = 0; run < parameters.n; ++run) {
    std::size_t left = tasks.size();
    std::size_t steps = 0;
    const auto pick = [&]() -> Fiber& {
      return *tasks[record[steps++] = static_cast<std::uint8_t>(random() * left >> 31U)];
    };
    const auto task = [&](int /*id*/) -> Fiber& {
      for (int i = 0; i < kSteps; ++i) switch_to(pick());
      tasks[record[steps - 1]] = tasks[--left];
      return left != 0 ? pick() : main_fiber;
    };
    for (Fiber*& each : tasks) each = &make(task, 0);
    switch_to(pick());
    require(steps == record.size(), "a step was lost");
  }
  return watch.schedules_a_second(parameters.n);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  stacks = &StackPool::of(kDefaultStackSize, kDefaultGuardSize);
  stacks->depot().add_keeper();
  return run(
      "bare-fibers",
      {{"yield10k", yield},
       {"spawn", spawn},
       {"skynet", skynet},
       {"pingpong", [](Parameters p) { return pass_tokens(p.n, 2, 1).nanoseconds_each(p.n); }},
       {"ring",
        [](Parameters p) { return pass_tokens(p.n, kRingSize, kRingSize).messages_a_second(p.n); }},
       {"counter1", schedules<2>},
       {"counter10", schedules<20>},
       {"sleep10", schedules<30>}},
      argc, argv);
}
