#include "weft/props/aimed_strategies.h"

namespace weft::props {
namespace {

using sim::Candidate;
using sim::Move;

bool conflict(const Move& a, const Move& b) {
  return a.object == b.object && a.object != 0 &&
         (a.effect != Move::Effect::read || b.effect != Move::Effect::read);
}

}  // namespace

template <class Urgency>
Candidate* Pos::pick_by(const sim::Decision& decision, std::span<Candidate* const> candidates,
                        Urgency urgency) {
  ++decisions_;
  Candidate* best = nullptr;
  std::uint64_t best_rank = 0;
  for (Candidate* candidate : candidates) {
    // A priority that was left for long could starve its task.
    if (candidate->rank == 0 || decision.previous_is_waiting) candidate->rank = random_.next() | 1U;
    const std::uint64_t rank = std::uint64_t{urgency(*candidate)} << 62U | candidate->rank >> 2U;
    if (best != nullptr && rank <= best_rank) continue;
    best = candidate;
    best_rank = rank;
  }
  for (Candidate* candidate : candidates) {
    if (candidate == best || conflict(candidate->next, best->next)) candidate->rank = 0;
  }
  return best;
}

Candidate* Pos::pick(const sim::Decision& decision) {
  return pick_by(decision, in_view(decision), [](const Candidate& /*candidate*/) { return 0U; });
}

std::uint32_t Surw::operations_left(const Candidate& task) const {
  const auto* known = std::find_if(aim_.begin() + 1, aim_.end(), [&](std::uint64_t each) {
    return each >> 16U == pack(task.kind, 0) >> 16U;
  });
  const std::uint32_t expected = known != aim_.end() ? *known & 0xffffU : 0;
  return expected > task.tally ? expected - task.tally : 1;
}

Candidate* Surw::pick(const sim::Decision& decision) {
  const auto is_elsewhere = [this](const Candidate& candidate) {
    return candidate.next.object_id != aim_[0] ? 1U : 0U;
  };
  if (aim_.size() == 0 || decision.previous_is_waiting || decisions_ > patience_)
    return Pos::pick(decision);
  const std::span<Candidate* const> candidates = in_view(decision);
  Candidate* chosen = pick_by(decision, candidates, is_elsewhere);
  if (is_elsewhere(*chosen) != 0) return chosen;
  std::uint32_t total = 0;
  for (Candidate* candidate : candidates) {
    const std::uint32_t left = operations_left(*candidate);
    total += left;
    if (random_.below(total) < left) chosen = candidate;
  }
  ++chosen->tally;
  return chosen;
}

Candidate* Postponer::pick(const sim::Decision& decision) {
  // Those that can run may only be waiting for the one that is held back.
  constexpr std::uint32_t kMostWaits = 4;
  if (decision.previous_is_waiting) ++waits_;
  if (decisions_ > patience_) return Pos::pick(decision);
  const auto is_held = [this](const Candidate* candidate) {
    return candidate->next.place == place_;
  };
  std::span<Candidate* const> candidates = in_view(decision);
  // None may be let go while another, outside the sample, could run.
  if (std::ranges::all_of(candidates, is_held)) candidates = decision.candidates;
  if (std::ranges::any_of(candidates, is_held)) hurried_ = 0;
  const bool lets_go = waits_ >= kMostWaits;
  if (lets_go) waits_ = 0;
  return pick_by(decision, candidates, [&](const Candidate& candidate) {
    if (is_held(&candidate)) return lets_go ? 3U : 0U;
    if (hurried_ == 0 || lets_go) return 1U;
    // What touches nothing shared, such as a spawn, may be what the hurried task is waiting for.
    if (candidate.kind == hurried_) return 3U;
    return candidate.next.object == 0 ? 2U : 1U;
  });
}

}  // namespace weft::props
