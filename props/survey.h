// Watches one run for the guide: which operations race, which states it passes, and how often each
// kind of task uses one contended object.
#pragma once

#include <vector>

#include "weft/props/guide.h"
#include "weft/props/seeded_strategy.h"

namespace weft::props {

class Survey final : public sim::Chooser {
 public:
  explicit Survey(Guide& guide) : guide_(guide) { attention = sim::Attention::outcomes; }

  // Both must last until end().
  void begin(const Seed& seed, SeededStrategy& strategy);
  void end();

  sim::Candidate* pick(const sim::Decision& decision) override { return strategy_->pick(decision); }
  std::uint32_t draw(sim::ChoiceKey key, std::uint32_t bound) override {
    return strategy_->draw(key, bound);
  }
  std::optional<Fault> strike(sim::ChoiceKey key, Faults possible) override;
  void watch(sim::Candidate& task, const sim::Move& move, const sim::Outcome& outcome) override;

 private:
  struct Use {
    const sim::Candidate* task;  // Null for none.
    std::uint64_t place;
    std::uint64_t locks;
    std::uint64_t step;
  };

  struct Shared {
    Use write;
    Use read;
    Use other_read;  // By another task than `read`.
    std::uint64_t hash;
    bool is_contended;
  };

  struct Task {
    std::uint64_t locks;   // A bit for each that it holds, give or take collisions.
    std::uint64_t joined;  // The step of its last join.
    std::uint64_t hash;
  };

  struct Visit {
    std::uint32_t object;
    std::uint32_t task;
    std::uint64_t kind;
  };

  void look_for_races(const sim::Candidate& task, const sim::Move& move,
                      const sim::Outcome& outcome);
  void note_state(const sim::Candidate& task, const sim::Move& move, const sim::Outcome& outcome);

  Guide& guide_;
  const Seed* seed_ = nullptr;
  SeededStrategy* strategy_ = nullptr;
  std::vector<Shared> objects_;
  std::vector<Task> tasks_;
  std::vector<Visit> visits_;
  std::uint64_t values_ = 0;
  std::uint64_t places_ = 0;  // With the faults so far.
  std::uint64_t state_mask_ = 0;
  std::uint32_t replayed_choices_ = 0;

  // One of the contended objects, each as likely.
  std::uint32_t contended_count_ = 0;
  std::uint32_t contended_ = 0;
  std::uint64_t contended_id_ = 0;
};

}  // namespace weft::props
