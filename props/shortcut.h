#pragma once

#include <algorithm>

#include "weft/props/strategies.h"

namespace weft::props {

// Follows a schedule, and notes whom it picks. It can add one departure of its own.
class Shortcut final : public sim::Chooser {
 public:
  Shortcut(std::span<const sim::Departure> schedule, std::uint64_t& last_picked)
      : steering_(schedule), last_picked_(last_picked) {}

  // It picks `task` after passing over so many chances to.
  void switch_to(std::uint64_t task, std::uint64_t chances_to_pass) {
    task_ = task;
    chances_to_pass_ = chances_to_pass;
  }

  sim::Candidate* pick(const sim::Decision& decision) override {
    sim::Candidate* chosen = steering_.pick(decision);
    if (task_) {
      const auto found = std::ranges::find(decision.candidates, *task_, &sim::Candidate::id);
      if (found != decision.candidates.end() && chances_to_pass_-- == 0) {
        chosen = *found;
        task_.reset();
      }
    }
    last_picked_ = chosen->id;
    return chosen;
  }
  std::uint32_t draw(sim::ChoiceKey key, std::uint32_t bound) override {
    return steering_.draw(key, bound);
  }
  std::optional<Fault> strike(sim::ChoiceKey key, Faults possible) override {
    return steering_.strike(key, possible);
  }

 private:
  Steering steering_;
  std::uint64_t& last_picked_;
  std::optional<std::uint64_t> task_;
  std::uint64_t chances_to_pass_ = 0;
};

}  // namespace weft::props
