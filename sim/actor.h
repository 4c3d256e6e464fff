// Who takes steps in a simulated run, and the threads that they take them on.
#pragma once

#include <memory>
#include <vector>

#include "weft/runtime/execution/stack.h"
#include "weft/runtime/execution/switch.h"
#include "weft/runtime/platform/director.h"
#include "weft/sim/choices.h"

namespace weft::sim {

class SimulatedPort;
struct Thread;

// A fiber, an isolate, or a thread while it runs neither.
struct Actor : Candidate {
  Thread* thread = nullptr;  // The one that it is on, if any.

  // While it waits in a worker's queue.
  detail::Task* task = nullptr;
  detail::TaskQueue* queue = nullptr;
  SimulatedPort* queued_by = nullptr;
  detail::Director::Binding binding{};

  bool is_listed = false;  // As one that could run.
  std::uint32_t index = 0;
  std::uint32_t decisions = 0;
  std::uint32_t placements = 0;
  std::uint32_t selects = 0;
  std::uint32_t children = 0;
};

// A stack on the one OS thread. Threads are kept from run to run.
struct Thread : detail::Continuation {
  detail::ThreadState* state = nullptr;
  Actor* self = nullptr;
  Actor* running = nullptr;  // `self`, or the task that it was told to run.
  SimulatedPort* port = nullptr;
  detail::Director::Order order;

  void (*body)(void*) = nullptr;
  void* argument = nullptr;
  Thread* joiner = nullptr;
  bool has_exited = false;
  int resumes = 0;  // Less its pauses.
  unsigned asides = 0;

  detail::Stack* stack = nullptr;
  detail::ThreadState own_state;
  detail::Gate own_gate;
};

// Objects with stable addresses, whose memory is reused by the next run.
template <class T>
class Stock {
 public:
  T& add() {
    if (used_ == items_.size()) items_.push_back(std::make_unique<T>());
    return *items_[used_++];
  }
  T& operator[](std::size_t index) const { return *items_[index]; }
  std::size_t size() const { return used_; }
  void clear() { used_ = 0; }

 private:
  std::vector<std::unique_ptr<T>> items_;
  std::size_t used_ = 0;
};

}  // namespace weft::sim
