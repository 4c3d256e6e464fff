// Who takes steps in a simulated run, and the threads that they take them on.
#pragma once

#include <string_view>
#include <vector>

#include "weft/runtime/execution/stack.h"
#include "weft/runtime/execution/switch.h"
#include "weft/runtime/platform/director.h"
#include "weft/sim/dice.h"
#include "weft/sim/lineup.h"

namespace weft::sim {

class SimulatedPort;
struct Team;
struct Thread;

// A fiber, an isolate, or a thread while it runs neither.
struct Actor : Candidate {
  Team* team = nullptr;
  Thread* thread = nullptr;  // The one that it is on, if any.

  // While it waits in a worker's queue.
  detail::Task* task = nullptr;
  detail::TaskQueue* queue = nullptr;
  SimulatedPort* queued_by = nullptr;
  detail::Director::Binding binding{};

  bool is_listed = false;  // As one that could run.
  bool has_started = false;
  bool has_yielded = false;
  std::uint64_t cause = 0;  // Of its being ready, as Timeline has it.
  std::uint32_t decisions = 0;
  std::uint32_t stays = 0;
  std::uint32_t placements = 0;
  std::uint32_t calls = 0;
  std::uint32_t selects = 0;
  std::uint32_t children = 0;
  std::uint32_t objects = 0;
  std::uint32_t accesses = 0;
  std::uint32_t randoms = 0;
  Dice dice;
};

// A stack on the one OS thread. Threads are kept from run to run.
struct Thread : detail::Continuation {
  detail::ThreadState* state = nullptr;
  std::size_t number = 0;
  std::uint64_t cause = 0;  // Of its being woken.
  Team* team = nullptr;
  Actor* self = nullptr;
  Actor* running = nullptr;  // `self`, or the task that it was told to run.
  SimulatedPort* port = nullptr;
  detail::Director::Order order;

  void (*body)(void*) = nullptr;
  void* argument = nullptr;
  Thread* joiner = nullptr;
  bool has_begun = false;
  bool has_exited = false;
  int resumes = 0;  // Less its pauses.
  unsigned asides = 0;

  detail::Stack* stack = nullptr;
  detail::Continuation own_context;  // For the sanitizers: this one may come to stand for a fiber.
  detail::ThreadState own_state;
  detail::Gate own_gate;
  // TSan fibers that stand in for its fences.
  void* acquirable = nullptr;
  void* fenced = nullptr;
};

// The workers of one runtime.
struct Pool {
  detail::Crew* crew = nullptr;
  Team* team = nullptr;
  unsigned ports = 0;
  unsigned ready_tasks = 0;
  std::vector<SimulatedPort*> free;  // Waiting for an order, the longest first.
};

// The threads and tasks of one process. A decision is among one team's, so its cost does not depend
// on how many there are.
struct Team {
  std::uint64_t id = 0;
  std::string_view name;  // Of its node, if reports are to give it.
  std::vector<Thread*> threads;
  std::vector<Pool*> pools;
  Lineup listed;              // Those that could run.
  unsigned bound_tasks = 0;   // Listed, and waiting for a worker of their own.
  Actor* previous = nullptr;  // Who took its last step.
  std::vector<Thread*> held_chores;
  bool is_halted = false;
  bool is_dead = false;
  bool is_queued = false;
  bool is_giving_way = false;  // It lost its turn just as `previous` gave way.
};

}  // namespace weft::sim
