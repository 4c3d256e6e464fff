#include "weft/props/seeded_strategy.h"

namespace weft::props {
namespace {

constexpr std::uint32_t kNever = UINT32_MAX;

}  // namespace

SeededStrategy::SeededStrategy(const Seed& seed)
    : forks_(seed.forks), next_fork_(forks_.size() != 0 ? forks_[0].choice : kNever) {
  switch (seed.method) {
    case Method::random_walk:
      current_ = &strategy_.emplace<RandomWalk>(seed.value);
      break;
    case Method::pct:
      current_ = &strategy_.emplace<Pct>(seed.value, seed.horizon);
      break;
    case Method::pos:
      current_ = &strategy_.emplace<Pos>(seed.value);
      break;
    case Method::surw:
      current_ = &strategy_.emplace<Surw>(seed);
      break;
    case Method::postpone:
      current_ = &strategy_.emplace<Postponer>(seed);
  }
  attention = current_->attention;
}

void SeededStrategy::fork() {
  current_ = &strategy_.emplace<RandomWalk>(sim::scramble(forks_[forks_taken_++].seed));
  next_fork_ = forks_taken_ < forks_.size() ? forks_[forks_taken_].choice : kNever;
}

}  // namespace weft::props
