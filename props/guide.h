// Plans each run of the default search from what the runs before it showed.
#pragma once

#include <optional>

#include "weft/props/child_process.h"
#include "weft/props/seed.h"
#include "weft/sim/choices.h"
#include "weft/sim/random.h"

namespace weft::props {

// What it knows is in shared memory, so a search carries on from one child to the next.
class Guide {
 public:
  Guide();

  // Starts afresh, expecting runs of so many decisions.
  void forget(std::uint32_t horizon);

  // Completes a seed whose value and size are set, or replaces it with a mutation of an
  // earlier one. Returns whether the run is to be surveyed.
  bool plan(std::uint64_t run, Seed& seed, std::optional<Method> only_method);
  void note_length(std::uint32_t decisions);

  // For a survey.

  // An operation at `place`, by a task of `kind`, could have come before or after another's.
  void note_race(std::uint64_t place, std::uint64_t kind);
  // A state is what the atomics hold, or that and where each task is.
  enum class Detail : std::uint8_t { values, places };
  // The run of `seed` is in `state` after so many choices.
  void note_state(Detail detail, std::uint64_t state, const Seed& seed, std::uint32_t choices);
  void note_contended(const decltype(Seed::aim)& aim);

  std::size_t races() const;
  std::size_t states() const;

 private:
  struct Knowledge;

  bool aim_at_a_race(Seed& seed, sim::Random& random);
  bool mutate(Seed& seed, sim::Random& random);

  SharedMemory memory_;
  Knowledge& known_;
  std::optional<std::uint32_t> kept_as_;  // The present run's place among the parents.
};

}  // namespace weft::props
