#include "weft/runtime/fiber/record_pool.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>

namespace weft::detail {
namespace {

// Beyond so many idle records, their memory goes back to the system.
constexpr std::size_t kWarmRecords = 4096;

// One page of records. Once released it reads as zeros, which is a record that is unlocked, belongs
// to nobody and honours no ticket.
struct Block {
  enum class State : std::uint8_t { unused, built, released };

  FiberRecord* records = nullptr;
  Recyclable* free = nullptr;  // Those that no cache or depot holds.
  Block* next_available = nullptr;
  std::uint16_t free_count = 0;
  std::atomic<State> state = State::unused;
  bool is_available = false;
  bool is_busy = false;  // Being released.
};

struct Slab {
  std::array<Block, 256> blocks;
  Slab* older = nullptr;
};

// The gdb command reads these two. Release and acquire: a slab is seen whole.
constinit std::atomic<Slab*> newest_slab = nullptr;
constinit std::atomic<std::size_t> records_in_a_block = 0;

struct Pool {
  std::mutex mutex;
  std::map<const FiberRecord*, Slab*> slabs;
  Block* available = nullptr;
  // Later than every ticket that a released record has given out.
  ParkState first_park = ParkState().released();
};

Pool& pool() {
  static auto* const instance = new Pool;
  return *instance;
}

std::span<FiberRecord> records_in(const Block& block) {
  return {block.records, records_in_a_block.load(std::memory_order_relaxed)};
}

template <class Visit>
void for_each_record(Visit visit) {
  for (Slab* slab = newest_slab.load(std::memory_order_acquire); slab != nullptr;
       slab = slab->older) {
    for (const Block& block : slab->blocks) {
      if (block.state == Block::State::built) std::ranges::for_each(records_in(block), visit);
    }
  }
}

// These three need the pool's mutex.

void make_available(Block& block) {
  if (std::exchange(block.is_available, true)) return;
  block.next_available = std::exchange(pool().available, &block);
}

bool add_slab() try {
  const std::size_t page = round_up_to_pages(1);
  auto slab = std::make_unique<Slab>();
  const Result<Pages> pages = map_pages(slab->blocks.size() * page);
  if (!pages) return false;
  scan_for_leaks(pages->data(), pages->size());
  records_in_a_block = page / sizeof(FiberRecord);
  pool().slabs[reinterpret_cast<FiberRecord*>(pages->data())] = slab.get();
  for (std::size_t i = slab->blocks.size(); i-- > 0;) {
    slab->blocks[i].records = reinterpret_cast<FiberRecord*>(pages->data() + i * page);
    make_available(slab->blocks[i]);
  }
  slab->older = newest_slab;
  newest_slab = slab.release();
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

Block& block_of(const FiberRecord& record) {
  const auto [first, slab] = *std::prev(pool().slabs.upper_bound(&record));
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(&record) - reinterpret_cast<std::uintptr_t>(first);
  return slab->blocks[offset / round_up_to_pages(1)];
}

// All its records are free, and the pool has let go of them. Returns false if a waker is in the
// way.
bool release(Block& block) {
  std::vector<Bias*> locks;
  for (FiberRecord& record : records_in(block)) locks.push_back(&record.bias);
  const Section section;
  if (!Bias::seize_all(*section.thread().gate, locks)) return false;
  const std::lock_guard lock(pool().mutex);
  for (const FiberRecord& record : records_in(block)) {
    pool().first_park =
        std::ranges::max(pool().first_park, record.park.released(), {}, &ParkState::ticket);
  }
  block.state = Block::State::released;
  release_pages({reinterpret_cast<std::byte*>(block.records), round_up_to_pages(1)});
  return true;
}

void put_away(FiberRecord& record) {
  std::unique_lock lock(pool().mutex);
  Block& block = block_of(record);
  record.next_free = std::exchange(block.free, &record);
  if (++block.free_count == records_in(block).size()) {
    Recyclable* all = std::exchange(block.free, nullptr);
    block.is_busy = true;
    lock.unlock();
    const bool is_released = release(block);
    lock.lock();
    block.is_busy = false;
    block.free = is_released ? nullptr : all;
  }
  make_available(block);
}

void put_away_all(Batch batch) {
  while (batch.first != nullptr) {
    put_away(static_cast<FiberRecord&>(*std::exchange(batch.first, batch.first->next_free)));
  }
}

}  // namespace

// It always has a keeper, since a record may come back inside a section.
constinit Depot spare_records(kWarmRecords, put_away_all, 1);

FiberRecord* add_records(ThreadCaches& caches) {
  std::unique_lock lock(pool().mutex);
  Block* block = nullptr;
  do {
    if (pool().available == nullptr && !add_slab()) return nullptr;
    block = std::exchange(pool().available, pool().available->next_available);
    block->is_available = false;
  } while (block->is_busy);
  Recyclable* free = std::exchange(block->free, nullptr);
  block->free_count = 0;
  const ParkState first_park = pool().first_park;
  lock.unlock();

  if (const Block::State state = block->state; state != Block::State::built) {
    for (FiberRecord& record : records_in(*block)) {
      if (state == Block::State::unused) {
        std::construct_at(&record)->park = first_park;
      } else {
        const Section section;
        const Hold hold(section.thread(), record.bias);
        record.park = first_park;
      }
      record.next_free = std::exchange(free, &record);
    }
    block->state = Block::State::built;
  }
  while (free->next_free != nullptr) {
    give_back(caches, static_cast<FiberRecord&>(*std::exchange(free, free->next_free)));
  }
  return static_cast<FiberRecord*>(free);
}

std::vector<FiberRecord*> records_of(const Scheduler& scheduler) {
  std::vector<FiberRecord*> records;
  for_each_record([&](FiberRecord& record) {
    if (record.belongs_to(scheduler)) records.push_back(&record);
  });
  return records;
}

// The process is about to die, so racing with the other threads is no matter.
const FiberRecord* fiber_above(const void* address) {
  const FiberRecord* nearest = nullptr;
  for_each_record([&](FiberRecord& record) {
    if (record.scheduler == nullptr || record.frame < address) return;
    if (nearest == nullptr || record.frame < nearest->frame) nearest = &record;
  });
  return nearest;
}

void reclaim_abandoned_fibers() {
  ThreadCaches& caches = *this_thread().caches;
  for_each_record([&](FiberRecord& record) {
    if (record.scheduler == nullptr) return;
    Stack& stack = *record.frame->stack;
    abandon_stack(record.continuation, stack.bottom, stack.top());
    StackPool::give_back(caches, stack);
    const ParkState park = record.park.released();
    std::construct_at(&record)->park = park;
    give_back(caches, record);
  });
}

void forget_record_history() {
  for_each_record([](FiberRecord& record) { std::construct_at(&record.bias); });
}

}  // namespace weft::detail
