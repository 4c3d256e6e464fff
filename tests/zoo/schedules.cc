// The schedule bugs of SCTBench (Thomson, Donaldson and Betts, 2014), written afresh. Every shared
// variable is an Atomic, so that each read and write is a schedule point.
#include <array>
#include <mutex>

#include "weft/props/property.h"
#include "weft/tests/zoo/zoo.h"

namespace weft::zoo {
namespace {

using Int = Atomic<int>;
using Lock = std::lock_guard<Mutex>;

constexpr Version kFixed = Version::fixed;

// Joins its fibers one by one, in order.
class Fibers {
 public:
  Fibers() = default;
  Fibers(const Fibers&) = delete;
  Fibers& operator=(const Fibers&) = delete;
  ~Fibers() {
    for (const Fiber<>& fiber : fibers_) std::ignore = fiber.join();
  }

  void operator+=(Result<Fiber<>> spawned) { fibers_.push_back(std::move(spawned.value())); }

 private:
  std::vector<Fiber<>> fibers_;
};

// A read and then a write.
void add(Int& variable, int amount, Site site = Site::current()) {
  variable.store(variable.load(std::memory_order_seq_cst, site) + amount, std::memory_order_seq_cst,
                 site);
}

auto reorder(int setters, int checkers) {
  return [=](Version version) {
    Int a;
    Int b;
    const auto set = [&] {
      if (version == kFixed) b.store(-1);
      a.store(1);
      if (version != kFixed) b.store(-1);
    };
    const auto check = [&] {
      if (a.load() == 0 && (version == kFixed ||  //
                            b.load() == 0)) {
        return;
      }
      always(a.load() == 1 &&  //
                 b.load() == -1,
             "both are set, or neither");
    };
    Fibers fibers;
    for (int i = 0; i < setters; ++i) fibers += spawn(set);
    for (int i = 0; i < checkers; ++i) fibers += spawn(check);
  };
}

auto twostage(int writers, int readers) {
  return [=](Version version) {
    Mutex first_mutex;
    Mutex second_mutex;
    Int first;
    Int second;
    const auto write = [&] {
      std::unique_lock lock(first_mutex);
      first.store(1);
      if (version != kFixed) lock.unlock();
      const Lock other(second_mutex);
      second.store(first.load() + 1);
    };
    const auto read = [&] {
      std::unique_lock lock(first_mutex);
      if (first.load() == 0) return;
      const int seen = first.load();
      lock.unlock();
      const Lock other(second_mutex);
      always(second.load() == seen + 1, "the second stage follows the first");
    };
    Fibers fibers;
    for (int i = 0; i < writers; ++i) fibers += spawn(write);
    for (int i = 0; i < readers; ++i) fibers += spawn(read);
  };
}

auto wronglock(int incrementers) {
  return [=](Version version) {
    Mutex right;
    Mutex wrong;
    Int value;
    Fibers fibers;
    fibers += spawn([&] {
      const Lock lock(right);
      const int before = value.load();
      add(value, 1);
      always(value.load() == before + 1, "nobody else has added");
    });
    for (int i = 0; i < incrementers; ++i) {
      fibers += spawn([&] {
        const Lock lock(version == kFixed ? right : wrong);
        add(value, 1);
      });
    }
  };
}

void account(Version version) {
  Mutex mutex;
  Int balance(1);
  Int has_deposited;
  Int has_withdrawn;
  const auto change = [&](int amount, Int* is_done) {
    const Lock lock(mutex);
    add(balance, amount);
    is_done->store(1);
  };
  Fibers fibers;
  fibers += spawn([&] {
    const Lock lock(mutex);
    if (has_deposited.load() == 0) return;
    if (has_withdrawn.load() == 0) return;
    always(balance.load() == (version == kFixed ? -1 : -5), "the balance is right");
  });
  fibers += spawn(change, 2, &has_deposited);
  fibers += spawn(change, -4, &has_withdrawn);
}

void lazy01(Version version) {
  Mutex mutex;
  Int counter;
  const auto increase = [&](int amount) {
    const Lock lock(mutex);
    add(counter, amount);
  };
  Fibers fibers;
  fibers += spawn([&] {
    const Lock lock(mutex);
    always(counter.load() < (version == kFixed ? 4 : 3), "the counter is small");
  });
  fibers += spawn(increase, 2);
  fibers += spawn(increase, 1);
}

void stack(Version version) {
  constexpr int kSize = 10;
  Mutex mutex;
  std::array<Int, kSize> items;
  Int top;
  Int has_any;
  Fibers fibers;
  fibers += spawn([&] {
    for (int i = 0; i < kSize; ++i) {
      const Lock lock(mutex);
      items.at(top.load()).store(i);
      add(top, 1);
      has_any.store(1);
    }
  });
  fibers += spawn([&] {
    for (int i = 0; i < kSize; ++i) {
      const Lock lock(mutex);
      if ((version == kFixed ? top : has_any).load() == 0) continue;
      always(top.load() != 0, "there is something to pop");
      add(top, -1);
      items.at(top.load()).load();
    }
  });
}

void token_ring(Version version) {
  Mutex mutex;
  std::array<Int, 3> x = {1, 2, 1};
  std::array<Int, 3> has_run;
  const auto pass = [&](int to) {
    const Lock lock(mutex);
    // The twin keeps to the ring's order.
    if (version == kFixed && to != 0 && has_run.at(to - 1).load() == 0) return;
    x.at(to).store(to == 0 ? (x[2].load() + 1) % 4 : x.at(to - 1).load());
    has_run.at(to).store(1);
  };
  Fibers fibers;
  fibers += spawn(pass, 0);
  fibers += spawn(pass, 1);
  fibers += spawn(pass, 2);
  fibers += spawn([&] {
    const Lock lock(mutex);
    if (std::ranges::any_of(has_run, [](const Int& flag) { return flag.load() == 0; })) return;
    always(x[0].load() == x[1].load() && x[1].load() == x[2].load(), "all hold the same");
  });
}

void deadlock01(Version version) {
  Mutex a;
  Mutex b;
  Int counter;
  const auto change = [&](Mutex* first, Mutex* second, int amount) {
    const Lock outer(*first);
    const Lock inner(*second);
    add(counter, amount);
  };
  Fibers fibers;
  fibers += spawn(change, &a, &b, 1);
  fibers += spawn(change, version == kFixed ? &a : &b, version == kFixed ? &b : &a, -1);
}

void bluetooth_driver(Version version) {
  Mutex mutex;
  Int pending(1);
  Int is_stopping;
  Int is_drained;
  Int is_stopped;
  const auto release = [&] {
    std::unique_lock lock(mutex);
    add(pending, -1);
    const int left = pending.load();
    lock.unlock();
    if (left == 0) is_drained.store(1);
  };
  const auto count_in = [&] {
    const Lock lock(mutex);
    add(pending, 1);
  };
  Fibers fibers;
  fibers += spawn([&] {
    is_stopping.store(1);
    release();
    if (is_drained.load() != 0) is_stopped.store(1);
  });
  if (version == kFixed) count_in();
  if (is_stopping.load() == 0) {
    if (version != kFixed) count_in();
    always(is_stopped.load() == 0, "the driver runs while it has work");
  }
  release();
}

// Dmitry Vyukov's lock-free stack of free slots. The twin counts pops in the head's upper bits.
class SafeStack {
 public:
  explicit SafeStack(Version version) : one_pop_(version == kFixed ? kSlotMask + 1 : 0) {}

  // Negative for none.
  int pop() {
    while (count_.load() > 1) {
      int head = head_.load();
      const int slot = head & kSlotMask;
      const int next = next_.at(slot).exchange(-1);
      if (next < 0) {
        yield();
      } else if (head_.compare_exchange(head, (head & ~kSlotMask) + one_pop_ + next)) {
        count_.fetch_sub(1);
        return slot;
      } else {
        next_.at(slot).exchange(next);
      }
    }
    return -1;
  }

  // The twin only reads a link, so that nobody can put back a stale one.
  int pop_safely() {
    while (count_.load() > 1) {
      int head = head_.load();
      const int slot = head & kSlotMask;
      const int next = next_.at(slot).load();
      if (next >= 0 && head_.compare_exchange(head, (head & ~kSlotMask) + one_pop_ + next)) {
        count_.fetch_sub(1);
        return slot;
      }
    }
    return -1;
  }

  void push(int slot) {
    int head = head_.load();
    do {
      next_.at(slot).store(head & kSlotMask);
    } while (!head_.compare_exchange(head, (head & ~kSlotMask) + slot));
    count_.fetch_add(1);
  }

 private:
  static constexpr int kSlotMask = 3;

  int one_pop_;
  Int head_;
  Int count_{3};
  std::array<Int, 3> next_ = {1, 2, -1};
};

void safe_stack(Version version) {
  SafeStack free_slots(version);
  std::array<Int, 3> values;
  Fibers fibers;
  for (int id = 0; id < 3; ++id) {
    fibers += spawn([&, id] {
      for (int round = 0; round < 2; ++round) {
        int slot = 0;
        while ((slot = version == kFixed ? free_slots.pop_safely() : free_slots.pop()) < 0) yield();
        values.at(slot).store(id);
        always(values.at(slot).load() == id, "a slot has one owner");
        free_slots.push(slot);
      }
    });
  }
}

void sync01(Version version) {
  Mutex mutex;
  ConditionVariable is_empty;
  ConditionVariable is_full;
  Int items(1);
  Fibers fibers;
  fibers += spawn([&] {
    std::unique_lock lock(mutex);
    while (items.load() > 0) is_empty.wait(lock).value();
    add(items, 1);
    is_full.notify_one();
  });
  fibers += spawn([&] {
    std::unique_lock lock(mutex);
    while (items.load() == 0) is_full.wait(lock).value();
    if (version == kFixed) add(items, -1);
    is_empty.notify_one();
  });
}

const Exhibit kExhibit = {
    {"reorder_3", reorder(2, 1), "both are set"},
    {"reorder_4", reorder(3, 1), "both are set"},
    {"reorder_5", reorder(4, 1), "both are set"},
    {"reorder_10", reorder(9, 1), "both are set"},
    {"reorder_20", reorder(10, 10), "both are set"},
    {"reorder_50", reorder(40, 10), "both are set"},
    {"reorder_100", reorder(99, 1), "both are set"},
    {"twostage", twostage(1, 1), "second stage"},
    {"twostage_20", twostage(10, 10), "second stage"},
    {"twostage_50", twostage(40, 10), "second stage"},
    {"twostage_100", twostage(99, 1), "second stage"},
    {"wronglock", wronglock(7), "nobody else"},
    {"wronglock_3", wronglock(3), "nobody else"},
    {"bluetooth_driver", bluetooth_driver, "the driver runs"},
    {"account", account, "the balance"},
    {"lazy01", lazy01, "the counter"},
    {"stack", stack, "something to pop"},
    {"token_ring", token_ring, "all hold the same"},
    {"deadlock01", deadlock01, "deadlock"},
    {"sync01", sync01, "deadlock"},
    {"SafeStack", safe_stack, "one owner"},
};

}  // namespace
}  // namespace weft::zoo
