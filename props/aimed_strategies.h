// The strategies that look at what each task is about to do.
#pragma once

#include "weft/props/strategies.h"

namespace weft::props {

// Partial order sampling (Yuan, Yang and Gu, 2018): each pending operation has a random priority,
// which is drawn again when one that conflicts with it has run.
class Pos : public Strategy {
 public:
  explicit Pos(std::uint64_t seed) : Strategy(seed) { attention = sim::Attention::moves; }
  sim::Candidate* pick(const sim::Decision& decision) override;

 protected:
  // Among those of the highest `urgency`.
  template <class Urgency>
  sim::Candidate* pick_by(const sim::Decision& decision,
                          std::span<sim::Candidate* const> candidates, Urgency urgency);
};

// After selectively uniform random walk (Zhao and others, 2025): it samples evenly from the orders
// of the operations on one object, by picking each task in proportion to how many it has left. All
// else runs first, so that every task has been spawned.
class Surw final : public Pos {
 public:
  // The aim is the object's id, and then pack() of each kind of task that uses it.
  explicit Surw(const Seed& seed)
      : Pos(seed.value), aim_(seed.aim), patience_(patience_for(seed.horizon)) {}
  static std::uint64_t pack(std::uint64_t kind, std::uint16_t operations_of_each) {
    return kind << 16U | operations_of_each;
  }

  sim::Candidate* pick(const sim::Decision& decision) override;

 private:
  std::uint32_t operations_left(const sim::Candidate& task) const;

  decltype(Seed::aim) aim_;
  std::uint32_t patience_;
};

// Holds back every operation at one place in the program for as long as anything else can run. Most
// races are a window between two steps of one task, and this opens each as wide as it goes, however
// many tasks there are.
class Postponer final : public Pos {
 public:
  // The aim is the place, and a kind of task to hurry there first, or 0.
  explicit Postponer(const Seed& seed)
      : Pos(seed.value),
        place_(seed.aim[0]),
        hurried_(seed.aim[1]),
        patience_(patience_for(seed.horizon)) {}

  sim::Candidate* pick(const sim::Decision& decision) override;

 private:
  std::uint64_t place_;
  std::uint64_t hurried_;
  std::uint32_t patience_;
  std::uint32_t waits_ = 0;
};

}  // namespace weft::props
