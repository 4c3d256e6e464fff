// Running a program in the simulator. The run is a pure function of the program and the choices.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/site.h"
#include "weft/sim/choices.h"

namespace weft {

// Where the simulator may switch.
enum class Grain : std::uint8_t {
  // At what users see: spawn, send, lock, park, wake, I/O and Atomic. It picks any ready task.
  operations,
  // Also at each of the runtime's own atomics. It picks a thread, and the real queues and work
  // stealing pick the task. For testing the runtime itself.
  internals,
};

namespace sim {

enum class FailureKind : std::uint8_t {
  assertion,
  exception,
  exception_in_shutdown,
  trap,
  deadlock,
  livelock,
  leak,
  death,
  hang,
  nondeterminism,
};

struct Event {
  std::uint64_t step;
  Clock::time_point time;
  std::uint64_t digest;  // Of the run up to here.
  std::string actor;
  std::string what;
  Site site;
  bool is_internal;       // One of the runtime's own atomics.
  bool departs;           // A choice other than the default came just before it.
  std::string_view node;  // Empty if it is the world's doing.
  bool is_fault;
  std::uint64_t cause;  // The number, from 1, of the event whose message or wake led to it. Or 0.
};

class Listener {
 public:
  // The run cannot go on, and nothing can unwind it: end the process. Only for an exception in
  // shutdown may it return, and so ignore it.
  virtual void on_failure(FailureKind kind, std::string_view message, Site site) = 0;
  virtual void on_sometimes(bool /*holds*/, std::string_view /*claim*/, Site /*site*/) {}
  // Only if the run is traced.
  virtual void on_event(const Event& event) = 0;

 protected:
  ~Listener() = default;
};

// What a run has done so far. It may lie in shared memory, to be read after the process has died.
struct Record {
  std::uint64_t steps;
  std::uint64_t digest;
  std::size_t departure_count;
  std::span<Departure> departures;  // Room for them, given by the caller.
};

// The events of a run, which a second run must repeat.
struct Trail {
  std::vector<std::uint64_t> digests;
  bool is_followed = false;  // Otherwise it is being laid.
  std::size_t followed = 0;
};

inline constexpr std::string_view kNondeterminism =
    "two runs with the same arguments and choices went different ways";

struct Setup {
  Chooser& chooser;
  Listener& listener;
  Record& record;
  Grain grain = Grain::operations;
  std::uint64_t step_limit = 1'000'000;  // Past it, the run is a livelock.
  bool is_traced = false;
  // Lets the runtime's reports use the trace's names. The program must not be able to read them, or
  // tracing would change the run.
  bool lends_names = false;
  Faults faults;  // Those that may strike at random.
  Trail* trail = nullptr;
  bool finds_races = true;  // Under TSan.
};

struct Leftovers {
  std::size_t open_descriptors;  // The program's own, and not its nodes'.
  // Of nodes that died, or were still running. What they had on the heap is lost to this process.
  std::size_t abandoned_threads;
  Clock::duration simulated_time;
};

// Calls `program` as the main thread of a simulated process, on the calling OS thread. Every
// runtime that it makes must be gone when it returns.
Leftovers simulate(const Setup& setup, const std::function<void()>& program);

}  // namespace sim
}  // namespace weft
