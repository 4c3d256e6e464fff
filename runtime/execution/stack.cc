#include "weft/runtime/execution/stack.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <new>
#include <set>
#include <vector>

#include "weft/runtime/platform/sanitizers.h"

namespace weft::detail {
namespace {

// Beyond so many idle stacks, their memory goes back to the system.
constexpr std::size_t kWarmStacks = 2048;
constexpr std::size_t kMappingSize = std::size_t{64} * 1024 * 1024;

// Tops at one offset in their pages would all compete for the same cache sets. Half a page of
// spread still leaves a parked fiber in one page.
constexpr std::size_t kStaggerStep = 64;
constexpr std::size_t kStaggerSteps = 32;

}  // namespace

struct StackPool::Cold {
  struct Mapping {
    Pages pages;
    std::size_t carved = 0;            // Slots that have a guard.
    std::vector<std::byte*> released;  // Bottoms of those that have no memory.
  };

  std::mutex mutex;
  std::map<std::byte*, Mapping> mappings;
  std::set<std::byte*> with_room;
  std::size_t taken = 0;
};

StackPool::StackPool(std::size_t stack_size, std::size_t guard_size)
    : warm_(kWarmStacks, cool), stack_size_(stack_size), guard_size_(guard_size), cold_(new Cold) {}

StackPool& StackPool::of(std::size_t stack_size, std::size_t guard_size) {
  struct Node {
    StackPool pool;
    Node* next;
  };
  static constinit std::atomic<Node*> newest = nullptr;

  stack_size = round_up_to_pages(std::max(stack_size, kLeastStackSize));
  guard_size = round_up_to_pages(std::max<std::size_t>(guard_size, 1));
  // Release and acquire: a node is seen whole. Two threads may both add a size, which is harmless.
  for (Node* node = newest.load(std::memory_order_acquire); node != nullptr; node = node->next) {
    if (node->pool.stack_size_ == stack_size && node->pool.guard_size_ == guard_size) {
      return node->pool;
    }
  }
  auto* node = new Node{{stack_size, guard_size}, newest.load(std::memory_order_relaxed)};
  while (!newest.compare_exchange_weak(node->next, node, std::memory_order_acq_rel)) {
  }
  return node->pool;
}

Result<Stack*> StackPool::take_cold() try {
  // An odd number of pages, or all the tops would compete for a few sets of the TLB.
  const std::size_t slot_size = (guard_size_ + stack_size_) | round_up_to_pages(1);
  const std::size_t slots = std::max<std::size_t>(kMappingSize / slot_size, 1);
  std::unique_lock lock(cold_->mutex);
  if (cold_->with_room.empty()) {
    const auto mapped = map_pages(slots * slot_size);
    if (!mapped) return failure(mapped.error());
    cold_->mappings[mapped->data()].pages = *mapped;
    cold_->with_room.insert(mapped->data());
  }
  auto& [pages, carved, released] = cold_->mappings[*cold_->with_room.begin()];
  std::byte* bottom = nullptr;
  if (!released.empty()) {
    bottom = released.back();
    released.pop_back();
  } else {
    const Pages guard = pages.subspan(carved * slot_size, guard_size_);
    if (const auto guarded = guard_pages(guard); !guarded) return failure(guarded.error());
    bottom = std::to_address(guard.end());
    ++carved;
  }
  if (released.empty() && carved == slots) cold_->with_room.erase(pages.data());
  const std::size_t stagger = cold_->taken++ % kStaggerSteps * kStaggerStep;
  lock.unlock();
  return new (bottom + stack_size_ - stagger - sizeof(Stack)) Stack{{}, bottom, this};
} catch (const std::bad_alloc&) {
  return failure(Error::no_memory);
}

void StackPool::cool(Batch batch) {
  while (batch.first != nullptr) {
    const Stack stack = *static_cast<Stack*>(batch.first);
    batch.first = stack.next_free;
    release_pages({stack.bottom, stack.pool->stack_size_});
    Cold& cold = *stack.pool->cold_;
    const std::lock_guard lock(cold.mutex);
    const auto place = std::prev(cold.mappings.upper_bound(stack.bottom));
    auto& [pages, carved, released] = place->second;
    if (released.size() + 1 < carved) {
      released.push_back(stack.bottom);
      cold.with_room.insert(pages.data());
    } else {
      unmap_pages(pages);  // Nothing else frees the page tables.
      cold.with_room.erase(pages.data());
      cold.mappings.erase(place);
    }
  }
}

}  // namespace weft::detail
