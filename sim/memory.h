// The C++ memory model for atomics, without load buffering.
//
// Each location keeps its last few stores, in the order in which they ran. Each thread has a
// *view*: for every location, the oldest store that it may still read. A release leaves the
// thread's view with the store, and an acquire takes it in.
#pragma once

#include <array>
#include <vector>

#include "weft/runtime/platform/observer.h"
#include "weft/sim/objects.h"
#include "weft/sim/stock.h"

namespace weft::sim {

constexpr bool acquires(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}

constexpr bool releases(std::memory_order order) {
  return order == std::memory_order_release || order == std::memory_order_acq_rel ||
         order == std::memory_order_seq_cst;
}

// What an access finds in memory, and what it leaves there.
struct Exchange {
  std::uint64_t found = 0;
  std::uint64_t left = 0;
  bool is_write = false;
  bool is_stale = false;
};

// With sequential consistency: there is one OS thread, so plain memory will do.
Exchange perform(const detail::Access& access);

class Memory {
 public:
  void reset() { is_on_ = false; }
  // Before the run's first access. Otherwise all are sequentially consistent.
  void switch_on();
  bool is_on() const { return is_on_; }

  // Threads are named by number. `choice` is for picking a stale store.
  Exchange access(std::size_t thread, const Object& object, const detail::Access& access,
                  ChoiceKey choice);
  void fence(std::size_t thread, std::memory_order order);
  void fence_all_threads();

  // For synchronisation that the model does not see: the thread acquires from all such calls
  // before, and releases to all after.
  [[gnu::always_inline]] void synchronise(std::size_t thread) {
    if (is_on_) [[unlikely]] {
      share_view(thread);
    }
  }

  std::uint64_t hash_of_view(std::size_t thread);

 private:
  static constexpr std::size_t kStoresKept = 8;

  struct View {
    std::uint32_t& operator[](std::size_t location);
    void join(const View& other);

    std::vector<std::uint32_t> floors;
  };

  struct Store {
    std::uint64_t value;
    View released;
    unsigned stale_reads;
  };

  struct Location {
    Store& operator[](std::uint32_t number) { return stores[number % kStoresKept]; }

    std::uint64_t id;
    std::uint32_t index;
    std::uint32_t oldest;
    std::uint32_t newest;
    std::array<Store, kStoresKept> stores;
  };

  struct Mind {
    View seen;
    View acquirable;  // By a fence.
    View fenced;      // As at the last release fence.
  };

  Mind& mind_of(std::size_t thread);
  Location* location_of(const Object& object, std::uint64_t value);
  static std::uint32_t choose_store(Location& location, std::uint32_t floor, ChoiceKey choice);
  void share_view(std::size_t thread);

  bool is_on_ = false;
  Stock<Mind> minds_;
  Stock<Location> locations_;
  std::vector<Location*> by_object_;
  View sequential_;  // What sequentially consistent operations have seen.
  View shared_;
  View everyones_;  // As at the last fence of all threads, for those that start later.
};

}  // namespace weft::sim
