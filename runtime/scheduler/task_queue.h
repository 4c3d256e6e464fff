// What a worker runs, and the queues in which it waits.
#pragma once

#include <cstdint>

#include "weft/runtime/execution/switch.h"
#include "weft/runtime/platform/bias.h"
#include "weft/runtime/platform/list.h"
#include "weft/runtime/platform/task.h"

namespace weft::detail {

// A ring through a sentinel, so that adding and removing need no branch. Its user does the locking.
class TaskQueue {
 public:
  TaskQueue() { end_.next = end_.previous = &end_; }
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  ~TaskQueue() = default;

  [[gnu::always_inline]] bool empty() const { return end_.next == &end_; }
  // These need a queue that is not empty.
  [[gnu::always_inline]] Task& front() const { return *end_.next; }
  Task& back() const { return *end_.previous; }

  [[gnu::always_inline]] void push_back(Task& task) { link(*end_.previous, task, end_); }
  [[gnu::always_inline]] void push_front(Task& task) { link(end_, task, *end_.next); }

  [[gnu::always_inline]] static void remove(Task& task) {
    task.previous->next = task.next;
    task.next->previous = task.previous;
  }

  [[gnu::always_inline]] Task& pop_front() {
    Task& task = front();
    end_.next = task.next;
    task.next->previous = &end_;
    return task;
  }

 private:
  [[gnu::always_inline]] static void link(Task& before, Task& task, Task& after) {
    task.previous = &before;
    // Keeps GCC from making one vector store of the two, which is slow to read back.
    asm("" : "+m"(task.previous));
    task.next = &after;
    before.next = after.previous = &task;
  }

  Task end_;
};

inline constexpr std::uint16_t kAnyWorker = 0xffff;

// A task that a worker switches to. A switch happens inside the thread's gate, and whoever is
// switched to leaves it, so no other thread ever sees a task that is half switched out.
struct StackTask : Task {
  [[gnu::always_inline]] bool is_pinned() const { return home != kAnyWorker; }

  std::uint16_t home = kAnyWorker;  // Changes only while the task is in no queue.
  bool jumped_queue = false;
  std::atomic<bool> result_taken = false;  // A fiber's; here it fills a gap.
  Continuation continuation;
  Bias bias;
};

// Tasks that a worker calls, which never leave it: the ready isolates of one type.
struct Lane : TaskQueue {
  // Runs tasks from the front, for at most `turns` turns. Returns how many of those are left.
  unsigned (*run)(Lane& lane, unsigned turns) = nullptr;
  unsigned turns_per_tick = 0;

  // The worker's.
  bool listed = false;
  unsigned turns_left = 0;
  std::uint64_t round = 0;  // That they are left of.
  Lane* next_lane = nullptr;
  Lane* previous_lane = nullptr;
};

using Lanes = List<Lane, &Lane::next_lane, &Lane::previous_lane>;

}  // namespace weft::detail
