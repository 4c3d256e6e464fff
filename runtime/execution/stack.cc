#include "weft/runtime/execution/stack.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <new>
#include <vector>

#include "weft/runtime/memory/sanitizers.h"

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
  std::mutex mutex;
  std::vector<std::byte*> released;  // Bottoms of stacks with a guard and no memory.
  Pages unused;                      // The rest of the newest mapping.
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

Stack* StackPool::take_cold(std::error_code& error) {
  // An odd number of pages, or all the tops would compete for a few sets of the TLB.
  const std::size_t slot_size = (guard_size_ + stack_size_) | round_up_to_pages(1);
  std::unique_lock lock(cold_->mutex);
  std::byte* bottom = nullptr;
  if (!cold_->released.empty()) {
    bottom = cold_->released.back();
    cold_->released.pop_back();
  } else {
    if (cold_->unused.empty()) {
      const auto mapped = map_pages(std::max<std::size_t>(kMappingSize / slot_size, 1) * slot_size);
      if (!mapped) return error = mapped.error(), nullptr;
      cold_->unused = *mapped;
    }
    if (const auto guarded = guard_pages(cold_->unused.first(guard_size_)); !guarded) {
      return error = guarded.error(), nullptr;
    }
    bottom = cold_->unused.data() + guard_size_;
    cold_->unused = cold_->unused.subspan(slot_size);
  }
  const std::size_t stagger = cold_->taken++ % kStaggerSteps * kStaggerStep;
  lock.unlock();
  return new (bottom + stack_size_ - stagger - sizeof(Stack)) Stack{{}, bottom, this};
}

void StackPool::cool(Batch batch) {
  while (batch.first != nullptr) {
    const Stack stack = *static_cast<Stack*>(batch.first);
    batch.first = stack.next_free;
    release_pages({stack.bottom, stack.pool->stack_size_});
    const std::lock_guard lock(stack.pool->cold_->mutex);
    stack.pool->cold_->released.push_back(stack.bottom);
  }
}

}  // namespace weft::detail
