// Free lists for stacks, fiber records and the like: one for each thread, which trades whole
// batches with a depot that all share. Together they are last in, first out.
//
// Nothing here is a schedule point, because what the lists hold depends on earlier runs.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include "weft/runtime/platform/race_hints.h"

namespace weft::detail {

struct Recyclable {
  Recyclable* next_free = nullptr;
};

struct Batch {
  Recyclable* first = nullptr;
  std::size_t count = 0;
};

// Any thread may use it. It is never destroyed.
class Depot {
 public:
  // `discard` gets each batch that arrives while `limit` items are held, unless there is a keeper.
  constexpr explicit Depot(std::size_t limit = -1, void (*discard)(Batch) = nullptr,
                           unsigned keepers = 0)
      : keepers_(keepers), limit_(limit), discard_(discard) {}

  void put(Batch batch);
  Batch take();  // Empty if there is none.

  // A keeper discards the surplus itself, once that is stale.
  void add_keeper() { ++keepers_; }
  void remove_keeper() { --keepers_; }
  bool has_surplus() const { return held() > limit_; }
  // What has lain here since the last call becomes stale.
  void age();
  // One batch. Returns false if there was none.
  bool discard_stale();

 private:
  struct Shelf {
    Batch batch;
    Shelf* below;
  };

  std::size_t held() const { return held_.load(std::memory_order_relaxed); }
  Batch take_top();

  std::mutex mutex_;
  Shelf* top_ = nullptr;
  Shelf* unused_ = nullptr;
  // These three are written under the mutex.
  std::atomic<std::size_t> held_ = 0;
  std::atomic<std::size_t> stale_ = 0;
  std::size_t least_held_ = 0;  // Since the last aging.
  std::atomic<unsigned> keepers_;
  std::size_t limit_;
  void (*discard_)(Batch);
};

class Recycler {
 public:
  static constexpr std::size_t kBatchSize = 128;

  // Null if neither this nor the depot has any.
  [[gnu::always_inline]] Recyclable* take(Depot& depot) {
    const Unwatched unwatched;
    if (current_.first == nullptr && !refill(depot)) [[unlikely]] {
      return nullptr;
    }
    --current_.count;
    happens_after(current_.first);
    return std::exchange(current_.first, current_.first->next_free);
  }

  // `item` stays with this thread at least until the next call.
  [[gnu::always_inline]] void put(Recyclable& item, Depot& depot) {
    const Unwatched unwatched;
    happens_before(&item);
    if (current_.count == kBatchSize) [[unlikely]] {
      make_room();
    }
    depot_ = &depot;
    item.next_free = std::exchange(current_.first, &item);
    ++current_.count;
  }

  void flush();

 private:
  bool refill(Depot& depot);
  void make_room();

  Batch current_;
  Batch spare_;  // Keeps a thread that hovers at a batch's edge away from the depot.
  Depot* depot_ = nullptr;
};

class Holes;

struct ThreadCaches {
  Recycler stacks;
  Depot* stack_depot = nullptr;  // Of the one size of stack that `stacks` holds.
  Recycler fibers;
  Recycler buffers;
  Recycler workers;
  Recycler contexts;
  Recycler chunks;
  Holes* holes = nullptr;  // In the chunks that this thread has used.

  void flush() {
    stacks.flush();
    fibers.flush();
    buffers.flush();
    workers.flush();
    contexts.flush();
    chunks.flush();
  }
};

}  // namespace weft::detail
