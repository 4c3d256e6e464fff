// The floor under the isolate workloads: the least that gives a sender a truthful "stale" or
// "full", and runs a handler for each message. There is no I/O, timer, budget, crash, monitor or
// drain.
#include <array>
#include <atomic>
#include <thread>
#include <utility>
#include <vector>

#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

struct Slot;

struct Id {
  std::uint32_t index;
  std::uint32_t generation;
};

struct Letter {
  void (*handler)(Slot& slot, long value);
  Id target;
  long value;
};

struct Slot {
  std::uint32_t generation = 0;
  std::uint32_t mail = 0;
  Slot* next_free = nullptr;
  Id peer{};
  long first = 0;
  long size = 0;
  long sum = 0;
  long started = 0;
};

// One queue holds all mail.
std::array<Letter, 1024> letters;
std::size_t sent;
std::array<Slot, 1024> slots;
Slot* free_slots;
long left;

[[gnu::always_inline]] inline Id id_of(const Slot& slot) {
  return {static_cast<std::uint32_t>(&slot - slots.data()), slot.generation};
}

[[gnu::always_inline]] inline void send(Id target, void (*handler)(Slot&, long), long value = 0) {
  Slot& slot = slots.at(target.index);
  require(slot.generation == target.generation && slot.mail++ < kRingCapacity, "refused");
  letters[sent++ % letters.size()] = {handler, target, value};
}

[[gnu::always_inline]] inline Slot& start(void (*first_turn)(Slot&, long)) {
  require(free_slots != nullptr, "no slot");
  Slot& slot = *std::exchange(free_slots, free_slots->next_free);
  send(id_of(slot), first_turn);
  return slot;
}

[[gnu::always_inline]] inline void end(Slot& slot) {
  ++slot.generation;
  slot.next_free = std::exchange(free_slots, &slot);
}

[[gnu::noinline]] void handle_all() {
  for (std::size_t handled = 0; handled != sent; ++handled) {
    const Letter& letter = letters[handled % letters.size()];
    Slot& slot = slots[letter.target.index];
    if (slot.generation == letter.target.generation)
      --slot.mail, letter.handler(slot, letter.value);
  }
  sent = 0;
}

Measurement spawn(Parameters parameters) {
  const Stopwatch watch;
  for (long i = divide(parameters.n, kBatch); i > 0; --i) {
    for (int j = 0; j < kBatch; ++j) start([](Slot& slot, long /*value*/) { end(slot); });
    handle_all();
  }
  return watch.nanoseconds_each(parameters.n);
}

void add_part(Slot& node, long part) {
  node.sum += part;
  if (node.size == 1 || node.started == kSkynetWidth) {
    node.size == left ? void(left = node.sum)
                      : send(node.peer, add_part, node.size == 1 ? node.first : node.sum);
    return end(node);
  }
  Slot& child = start(add_part);
  child.peer = id_of(node);
  child.size = node.size / kSkynetWidth;
  child.first = node.first + node.started++ * child.size;
  child.sum = child.started = 0;
}

Measurement skynet(Parameters parameters) {
  const long n = left = parameters.n;
  require_power_of_ten(n);
  const Stopwatch watch;
  start(add_part).size = n;
  handle_all();
  require(left == n * (n - 1) / 2, "wrong sum");
  return watch.milliseconds();
}

void relay(Slot& slot, long token) {
  if (--left > 0) send(slot.peer, relay, token);
}

Stopwatch pass_tokens(long n, std::uint32_t size, std::uint32_t tokens) {
  left = n;
  for (std::uint32_t i = 0; i < size; ++i) slots.at(i).peer = id_of(slots.at((i + 1) % size));
  const Stopwatch watch;
  for (std::uint32_t i = 0; i < tokens; ++i) send(id_of(slots.at(i)), relay, i);
  handle_all();
  return watch;
}

template <class Side>
Stopwatch on_two_cores(Side side) {
  const Stopwatch watch;
  const std::jthread other([&] { pin_to_core(1), side(1); });
  pin_to_core(0);
  side(0);
  return watch;
}

// N times, one cache line goes from one core to the other.
Measurement cacheline(Parameters parameters) {
  alignas(128) std::atomic<long> turn = 0;
  return on_two_cores([&](int side) {
           for (long i = side; i < parameters.n; i += 2) {
             while (turn.load(std::memory_order_acquire) != i) {
             }
             turn.store(i + 1, std::memory_order_release);
           }
         })
      .nanoseconds_each(parameters.n);
}

// For mail from any other thread. The room is one count, which a sender takes from before it posts,
// and which the isolate gives back before it handles the message.
class RemoteMailbox {
 public:
  bool send(long value, unsigned capacity) {
    for (unsigned seen = taken_; seen < capacity;) {
      if (!taken_.compare_exchange_weak(seen, seen + 1)) continue;
      queue_[posted_.fetch_add(1) % queue_.size()].store(value, std::memory_order_release);
      return true;
    }
    return false;
  }

  long receive() {
    std::atomic<long>& place = queue_[handled_++ % queue_.size()];
    long value = 0;
    while (value == 0) value = place.load(std::memory_order_acquire);
    place.store(0, std::memory_order_relaxed);
    --taken_;
    return value;
  }

 private:
  alignas(128) std::atomic<unsigned> taken_ = 0;
  alignas(128) std::atomic<std::size_t> posted_ = 0;
  alignas(128) std::size_t handled_ = 0;
  alignas(128) std::array<std::atomic<long>, kFaninCapacity> queue_{};
};

Measurement remote_pingpong(Parameters parameters) {
  std::array<RemoteMailbox, 2> mailboxes;
  return on_two_cores([&](int side) {
           for (long i = parameters.n / 2; i > 0; --i) {
             require(mailboxes.at(1 - side).send(side == 0 ? i : mailboxes[1].receive(), 1),
                     "full");
             if (side == 0) require(mailboxes[0].receive() == i, "wrong reply");
           }
         })
      .nanoseconds_each(parameters.n);
}

// Half of a fan-in's messages come from the other core. The rest are taken to cost nothing.
Measurement remote_fanin(Parameters parameters) {
  RemoteMailbox mailbox;
  return on_two_cores([&](int side) {
           for (long i = parameters.n / 2; i > 0; --i) {
             if (side == 0) require(mailbox.receive() == i, "wrong message");
             while (side == 1 && !mailbox.send(i, kFaninCapacity)) {
             }
           }
         })
      .messages_a_second(parameters.n);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  for (Slot& slot : slots) end(slot);
  return run(
      "bare-mail",
      {{"spawn", spawn},
       {"skynet", skynet},
       {"pingpong", [](Parameters p) { return pass_tokens(p.n, 2, 1).nanoseconds_each(p.n); }},
       {"ring",
        [](Parameters p) { return pass_tokens(p.n, kRingSize, kRingSize).messages_a_second(p.n); }},
       {"cacheline", cacheline},
       {"remote-pingpong", remote_pingpong},
       {"remote-fanin", remote_fanin}},
      argc, argv);
}
