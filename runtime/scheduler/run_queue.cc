#include "weft/runtime/scheduler/run_queue.h"

#include <algorithm>

namespace weft::detail {

static_assert(std::endian::native == std::endian::little, "the layout of Load");

void RunQueue::serve_oldest() {
  // Bounds the search in a very deep tree, whose ancestors are then the old work.
  constexpr int kMostSkipped = 256;
  Task* task = &front();
  for (int skipped = 0; static_cast<StackTask*>(task)->jumped_queue && skipped < kMostSkipped;
       ++skipped) {
    if (task == &back()) return;
    task = task->next;
  }
  TaskQueue::remove(*task);
  TaskQueue::push_front(*task);
}

void RunQueue::give_half(Gate& victim, Gate& thief, TaskQueue& loot) {
  // The victim waits while we walk its queue.
  constexpr std::uint32_t kMostStolen = 256;
  std::uint32_t wanted =
      std::min<std::uint32_t>((std::bit_cast<Load>(load_).stealable + 1) / 2, kMostStolen);
  // From the back, where a depth-first tree keeps its largest parts.
  for (Task* next = &back(); wanted > 0;) {
    auto& task = static_cast<StackTask&>(*std::exchange(next, next->previous));
    if (task.is_pinned()) continue;
    remove(task);
    task.bias.transfer(victim, thief);
    loot.push_front(task);
    --wanted;
  }
}

}  // namespace weft::detail
