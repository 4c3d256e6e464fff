// What a worker runs, and the queues in which it waits.
#pragma once

#include <cstdint>

#include "weft/runtime/execution/switch.h"
#include "weft/runtime/platform/bias.h"
#include "weft/runtime/platform/list.h"
#include "weft/runtime/platform/task.h"

namespace weft::detail {

class TaskQueue : public List<Task> {};

inline constexpr std::uint16_t kAnyWorker = 0xffff;

// A task that a worker switches to. A switch happens inside the thread's gate, and whoever is
// switched to leaves it, so no other thread ever sees a task that is half switched out.
struct StackTask : Task {
  bool is_pinned() const { return home != kAnyWorker; }

  std::uint16_t home = kAnyWorker;  // Changes only while the task is in no queue.
  bool jumped_queue = false;
  std::atomic<bool> result_taken = false;  // A fiber's; here it fills a gap.
  Continuation continuation;
  Bias bias;
};

// Tasks that a worker calls, which never leave it: the ready isolates of one type.
struct Lane : TaskQueue {
  // Runs tasks from the front, for at most `turns` turns.
  void (*run)(Lane& lane, unsigned turns) = nullptr;
  unsigned turns_per_tick = 0;

  // The worker's.
  bool listed = false;
  Lane* next_lane = nullptr;
  Lane* previous_lane = nullptr;
};

using Lanes = List<Lane, &Lane::next_lane, &Lane::previous_lane>;

}  // namespace weft::detail
