// The part of the seam that lets a simulator say which task runs next. Tasks still wait in the
// workers' own queues; a directed worker takes the one that it is told to, from any of them.
#pragma once

#include <cstdint>
#include <string>

#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/label.h"
#include "weft/runtime/platform/task.h"

namespace weft::detail {

class TaskQueue;
struct ThreadState;

// The workers of one runtime, as seen from below.
class Crew {
 public:
  // Starts one more worker. Only while `can_grow`.
  virtual void add_worker() = 0;
  // One line for each parked fiber.
  virtual std::string describe_waits() = 0;
  // The name of the task that the calling worker is running, if any. Safe in a signal handler.
  virtual Label label_task(const ThreadState& thread) const = 0;

  bool can_grow = false;  // It is running, and nobody has fixed or asked for its size.
  unsigned size = 0;

 protected:
  ~Crew() = default;
};

class Director {
 public:
  enum class Binding : std::uint8_t { fiber, pinned_fiber, isolate };

  struct Request {
    Deadline deadline;  // Of the worker's next timer.
    bool has_duties;    // It has timers, I/O or isolates, which wait while it runs a fiber.
    bool tell_if_last;  // Return at once if no worker of the crew has anything to run.
  };

  struct Order {
    Task* task = nullptr;  // Null: look for timers, I/O and posted work, then ask again.
    TaskQueue* queue = nullptr;
    Binding binding = Binding::fiber;
    bool is_last = false;
  };

  // The calling worker has put `task` in its `queue`.
  virtual void ready(Task& task, TaskQueue& queue, Binding binding) = 0;

  // The calling worker switches straight to `task`, which was never queued.
  virtual void handed_over(Task& task) = 0;

  // Blocks the calling worker until it has something to do.
  virtual Order await_order(Request request) = 0;

 protected:
  ~Director() = default;
};

}  // namespace weft::detail
