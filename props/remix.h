// Fresh runs that are like a failing one, but calmer. In a long run with faults, each hiccup moves
// all that follows, so hardly one can be cut. It is quicker to find the failure again without them.
#pragma once

#include "weft/props/strategies.h"

namespace weft::props {

// Which faults and hiccups a run has, and how often.
struct Mix {
  // That of `seed`, or of one of its forks, with only the kinds that `schedule` has.
  static Mix of(const Seed& seed, const Schedule& schedule, std::uint64_t which);
  // With some of its kinds left out.
  Mix thinned(std::uint64_t chance) const;

  std::uint64_t seed;
  std::uint32_t streams;  // A bit for each that may depart.
  Faults faults;
  std::uint64_t places;  // Of buggify(), a bit for each, give or take collisions.
};

class Remix final : public sim::Chooser {
 public:
  Remix(const Mix& mix, std::uint64_t seed) : mix_(mix), walk_(mix.seed) { walk_.reseed(seed); }

  sim::Candidate* pick(const sim::Decision& decision) override;
  std::uint32_t draw(sim::ChoiceKey key, std::uint32_t bound) override;
  std::optional<Fault> strike(sim::ChoiceKey key, Faults possible) override;

 private:
  Mix mix_;
  RandomWalk walk_;
};

}  // namespace weft::props
