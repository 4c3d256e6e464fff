#pragma once

#include <variant>

#include "weft/props/aimed_strategies.h"

namespace weft::props {

// The choices that a seed stands for: its method's, and from each fork on, another's.
class SeededStrategy final : public sim::Chooser {
 public:
  explicit SeededStrategy(const Seed& seed);
  SeededStrategy(const SeededStrategy&) = delete;
  SeededStrategy& operator=(const SeededStrategy&) = delete;
  ~SeededStrategy() = default;

  sim::Candidate* pick(const sim::Decision& decision) override { return next().pick(decision); }
  std::uint32_t draw(sim::ChoiceKey key, std::uint32_t bound) override {
    return next().draw(key, bound);
  }
  std::optional<Fault> strike(sim::ChoiceKey key, Faults possible) override {
    return next().strike(key, possible);
  }

  // The same choices, with no detour if there are no forks.
  sim::Chooser& get() { return forks_.size() == 0 ? static_cast<Chooser&>(*current_) : *this; }
  // Made through this.
  std::uint32_t choices() const { return choices_; }
  std::uint32_t decisions() const { return current_->decisions(); }

 private:
  Strategy& next() {
    if (choices_++ == next_fork_) [[unlikely]] {
      fork();
    }
    return *current_;
  }
  void fork();

  std::variant<std::monostate, RandomWalk, Pct, Pos, Surw, Postponer> strategy_;
  Strategy* current_ = nullptr;
  decltype(Seed::forks) forks_;
  std::uint32_t forks_taken_ = 0;
  std::uint32_t next_fork_;
  std::uint32_t choices_ = 0;
};

}  // namespace weft::props
