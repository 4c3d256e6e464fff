// The half of the seam through which the runtime tells what it is about to do. In production
// nobody listens, and each call here is one predictable branch.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include "weft/runtime/platform/site.h"
#include "weft/runtime/platform/task.h"

namespace weft {
struct LogLine;
}

namespace weft::detail {

class Director;
struct NodeCell;
struct Payload;
struct Waiter;

// Replay tokens depend on the numbering, so new ones go last.
enum class Action : std::uint8_t {
  spawn,
  yield,
  suspend,
  wake,
  join,
  cancel,
  sleep,
  stop,
  lock,
  try_lock,
  unlock,
  send,
  recv,
  close,
  listen,
  accept,
  connect,
  shutdown,
  handle,
  crash,
  end,
  load,
  store,
  exchange,
  compare_exchange,
  fetch_add,
  fetch_and,
  fetch_or,
  fence,
  heavy_fence,
  spin,
  raise,
  wait,
  notify,
  acquire,
  release,
  set,
  reset,
  select,
  offload,
  begin_job,
  end_job,
  drain,
  call,
  monitor,
  open,
  read,
  write,
  sync,
  resize,
  measure,
  rename,
  remove,
  make_directory,
  list,
  look_up,
  fault,
  fail,
};

enum class Mishap : std::uint8_t { trap, unhandled, thrown_in_shutdown, false_claim };

// The faults that only the runtime can bring about.
enum class Injection : std::uint8_t { no_memory, isolate_crash };

// One operation on an atomic, or a fence (which has no object).
struct Access {
  void* object;
  std::uint8_t size;
  bool is_internal;  // One of the runtime's own.
  Action action;
  std::memory_order order;
  std::uint64_t operand;
  std::uint64_t expected;  // For compare_exchange.
  Site site;
};

// How reports call a task.
struct TaskName {
  std::string_view given;                // Empty if it has none.
  const std::type_info* type = nullptr;  // An isolate's.
};

class Observer {
 public:
  // A schedule point: returns when the calling thread is to perform the action.
  virtual void step(Action action, const void* object, Site site, const Payload* payload) = 0;

  // A schedule point that also performs the access. Returns the value read.
  virtual std::uint64_t access(const Access& access) = 0;

  // An event for the trace that is no schedule point.
  virtual void note(Action action, const void* object, Site site, const Payload* payload) = 0;

  // Called by the creator, which lets the observer name things whatever the schedule.
  virtual void task_created(Task& task, TaskName name, Site site) = 0;
  // `kind` is null for one of the runtime's own atomics.
  virtual void object_created(const void* object, const char* kind) = 0;

  // The running fiber has joined `queue`, a List of them.
  virtual void enqueued(void* queue, Waiter& waiter) = 0;

  // What the trace calls a task or an object. It may be empty.
  virtual std::string name_of(const void* object) = 0;

  virtual void report(Mishap mishap, std::string_view message, Site site) = 0;

  // A number below `count`, where the program is promised no particular one.
  virtual std::size_t choose(std::size_t count) = 0;

  // Whether the fault is to strike now.
  virtual bool injects(Injection fault) = 0;
  virtual bool buggify(Site site) = 0;
  virtual void sometimes(bool holds, std::string_view claim, Site site) = 0;

  // What the running node has for a NodeLocal.
  virtual NodeCell& node_cell(const void* variable) = 0;

  // What happens between these takes no time, and is no schedule point. They nest.
  virtual void begin_aside() = 0;
  virtual void end_aside() = 0;
  // Fills in the node and the time, and if asked, the trace's name for the task.
  virtual void stamp(LogLine& line, bool with_traced_name) = 0;

 protected:
  ~Observer() = default;
};

struct Hooks {
  Observer* observer = nullptr;           // Sees the operations that users see.
  Observer* internal_observer = nullptr;  // Sees the runtime's own atomics too.
  Director* director = nullptr;           // Picks each task, in place of queue order and stealing.
  bool hides_names = false;  // The program will read the names, so the trace's must not be used.
};

// Not hidden: a library of the user's that is linked dynamically must see the same ones.
inline constinit Hooks hooks;

// Whether this program can have hooks at all. Linking decides it, and since it is a constant, a
// compiler that has tested it once drops every later test.
extern const bool is_simulator_linked;

[[gnu::always_inline]] inline bool is_observed() {
  return is_simulator_linked && hooks.observer != nullptr;
}

[[gnu::always_inline]] inline bool is_directed() {
  return is_simulator_linked && hooks.director != nullptr;
}

template <class Operation>
[[gnu::noinline]] auto call_with_hooks(Operation operation) {
  if (!is_simulator_linked) std::unreachable();
  return operation();
}

// Calls an always_inline lambda that passes many hooks, which then cost production one branch in
// all. Whatever it captures by reference is kept out of registers.
template <class Operation>
[[gnu::always_inline]] inline auto with_one_branch(Operation operation) {
  if (is_simulator_linked) [[unlikely]] {
    return call_with_hooks(operation);
  }
  return operation();
}

[[gnu::always_inline]] inline void step(Action action, const void* object, Site site) {
  if (is_observed()) [[unlikely]] {
    hooks.observer->step(action, object, site, nullptr);
  }
}

[[gnu::always_inline]] inline bool is_injected(Injection fault) {
  if (!is_observed()) [[likely]] {
    return false;
  }
  return hooks.observer->injects(fault);
}

// Empty unless a report is to use the trace's name for it.
inline std::string traced_name(const void* object) {
  return is_observed() && !hooks.hides_names ? hooks.observer->name_of(object) : "";
}

constexpr void announce_object(const void* object, const char* kind) {
  if (std::is_constant_evaluated()) return;
  if (is_observed()) [[unlikely]] {
    hooks.observer->object_created(object, kind);
  }
}

}  // namespace weft::detail
