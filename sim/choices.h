// Every decision of the simulator is a choice, with a dull default: the same task, the least
// latency, the whole transfer. A run is recorded as its departures from those defaults.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>

#include "weft/runtime/platform/clock.h"
#include "weft/sim/fault.h"

namespace weft::sim {

enum class Stream : std::uint8_t {
  schedule,   // Who takes the next step.
  placement,  // Which free worker takes a fiber.
  clock,      // Whether a near timer or packet overtakes runnable work.
  network,    // Latencies and short transfers.
  select,     // Which case a select tries first.
  disk,       // Latencies.
  node,       // Whether another node that has work takes over, and which.
  buggify,    // Its owner is the place in the source.
  detail,     // How a fault plays out, and what else has no usual outcome.
  fault,      // Whether one strikes. The value is its number, plus one.
  model,      // How a whole run goes.
  memory,     // How many stores back a load reads.
};

inline constexpr unsigned kStreams = static_cast<unsigned>(Stream::memory) + 1;

// Names a choice by whose it is and how many that one has had, so that it keeps its meaning when
// other parts of the run change.
struct ChoiceKey {
  std::uint64_t owner;
  std::uint32_t count;
  Stream stream;

  auto operator<=>(const ChoiceKey&) const = default;
};

// Those of Stream::model.
inline constexpr ChoiceKey kHasStaleLoads{0, 0, Stream::model};
inline constexpr ChoiceKey kSpreadsFibers{0, 1, Stream::model};

struct Departure {
  ChoiceKey key;
  std::uint64_t value;  // For the schedule, the id of the candidate.
  bool is_preemption;   // It stopped a task that could have gone on.
};

// What a task is about to do. All zeros while that is not known: it has yet to start, or to resume.
struct Move {
  enum class Effect : std::uint8_t { read, write, lock, unlock, join, yield, start, resume, end };

  // The same for tasks of one kind, at one line, on objects of one family.
  std::uint64_t place = 0;
  std::uint64_t object_id = 0;  // The same under every schedule.
  std::uint32_t object = 0;     // Counted from 1 in this run. 0 is none.
  Effect effect = Effect::resume;
  bool is_atomic = false;
  bool is_weak = false;  // Its order is not sequentially consistent.
};

struct Outcome {
  // Of an atomic.
  std::uint64_t found = 0;
  std::uint64_t left = 0;
  bool is_write = false;
  bool is_stale = false;

  std::uint64_t step = 0;
  std::uint64_t view = 0;  // A hash of which stores its thread may still read.
};

// A task, or a thread, that could take the next step.
struct Candidate {
  // From its creator's id and own count, so it is the same under every schedule.
  std::uint64_t id = 0;
  std::uint64_t kind = 0;  // The same for those that are spawned at one line.
  const Candidate* parent = nullptr;
  std::uint64_t birth = 0;     // A step.
  std::uint32_t index = 0;     // In this run.
  std::uint32_t position = 0;  // The Lineup's.
  Move next;

  // For the chooser's own use.
  std::uint32_t tally = 0;
  std::uint64_t rank = 0;
};

// How much a chooser wants to know. Each costs time, and has all before it.
enum class Attention : std::uint8_t { none, moves, outcomes, views };

struct Decision {
  ChoiceKey key;
  std::span<Candidate* const> candidates;  // At least two, in the order of a Lineup.
  Candidate* usual;
  Candidate* previous;
  bool previous_is_waiting;  // It has yielded, or is spinning: it needs others to run.
};

// Strategies, replay and shrinking are all sources of choices.
class Chooser {
 public:
  virtual Candidate* pick(const Decision& decision) = 0;
  // A number below `bound`, which is at least 2. The default is 0.
  virtual std::uint32_t draw(ChoiceKey key, std::uint32_t bound) = 0;
  // One of `possible`, which is not empty. The default is none.
  virtual std::optional<Fault> strike(ChoiceKey /*key*/, Faults /*possible*/) {
    return std::nullopt;
  }

  // After each move, if it attends to outcomes.
  virtual void watch(Candidate& /*task*/, const Move& /*move*/, const Outcome& /*outcome*/) {}

  Attention attention = Attention::none;

 protected:
  ~Chooser() = default;
};

}  // namespace weft::sim
