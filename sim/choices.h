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
};

inline constexpr unsigned kStreams = static_cast<unsigned>(Stream::fault) + 1;

// Names a choice by whose it is and how many that one has had, so that it keeps its meaning when
// other parts of the run change.
struct ChoiceKey {
  std::uint64_t owner;
  std::uint32_t count;
  Stream stream;

  auto operator<=>(const ChoiceKey&) const = default;
};

struct Departure {
  ChoiceKey key;
  std::uint64_t value;  // For the schedule, the id of the candidate.
  bool is_preemption;   // It stopped a task that could have gone on.
};

// A task, or a thread, that could take the next step.
struct Candidate {
  // From its creator's id and own count, so it is the same under every schedule.
  std::uint64_t id = 0;
  std::uint64_t rank = 0;  // For the chooser's own use.
};

struct Decision {
  ChoiceKey key;
  std::span<Candidate* const> candidates;  // At least two, the longest waiting first.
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

 protected:
  ~Chooser() = default;
};

}  // namespace weft::sim
