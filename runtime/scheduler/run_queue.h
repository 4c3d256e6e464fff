#pragma once

#include <bit>
#include <cstdint>

#include "weft/runtime/scheduler/task_queue.h"

namespace weft::detail {

// One worker's ready fibers. It is private to whoever is inside, or visiting, that worker's gate.
class RunQueue : public TaskQueue {
 public:
  // What thieves may see without a visit.
  struct Load {
    std::uint64_t stealable : 26;
    std::uint64_t queued : 26;
    std::uint64_t taken : 12;  // Stands still while the worker is held up in one slice.

    bool operator==(const Load&) const = default;
  };

  // Any thread may ask. Relaxed: it is only a hint, except after a heavy fence.
  Load load() const { return std::bit_cast<Load>(published_.load(std::memory_order_relaxed)); }

  [[gnu::always_inline]] StackTask& pop_front() {
    auto& task = static_cast<StackTask&>(TaskQueue::pop_front());
    publish(load_ + kOneTaken - weight(task));
    return task;
  }

  [[gnu::always_inline]] void push_back(StackTask& task) {
    task.jumped_queue = false;
    TaskQueue::push_back(task);
    publish(load_ + weight(task));
  }

  // Now and then the longest-waiting task is let in ahead, so that it does not starve.
  [[gnu::always_inline]] void push_front(StackTask& task) {
    task.jumped_queue = true;
    TaskQueue::push_front(task);
    publish(load_ + weight(task));
    if (++jumps_ % kJumpsPerTurn == 0) [[unlikely]] {
      serve_oldest();
    }
  }

  void remove(StackTask& task) {
    TaskQueue::remove(task);
    publish(load_ + kOneTaken - weight(task));
  }

  // Moves up to half of the stealable tasks to `loot`, and their bias with them.
  void give_half(Gate& victim, Gate& thief, TaskQueue& loot);

 private:
  static constexpr std::uint64_t kOneQueued = std::uint64_t{1} << 26U;
  static constexpr std::uint64_t kOneTaken = std::uint64_t{1} << 52U;
  static constexpr unsigned kJumpsPerTurn = 128;

  void serve_oldest();

  [[gnu::always_inline]] static std::uint64_t weight(const StackTask& task) {
    return kOneQueued + (task.is_pinned() ? 0 : 1);
  }

  [[gnu::always_inline]] void publish(std::uint64_t load) {
    load_ = load;
    published_.store(load, std::memory_order_relaxed);
  }

  std::uint64_t load_ = 0;  // A Load.
  InternalAtomic<std::uint64_t> published_;
  unsigned jumps_ = 0;
};

}  // namespace weft::detail
