#include "weft/props/strategies.h"

#include <algorithm>
#include <bit>

namespace weft::props {

std::uint32_t Strategy::rate_of(sim::Stream stream) const {
  constexpr std::array<std::uint32_t, 4> kOneIn = {0, 32, 4, 1};
  return kOneIn[rates_ >> (2 * static_cast<unsigned>(stream)) & 3U];
}

std::uint32_t Strategy::draw(sim::ChoiceKey key, std::uint32_t bound) {
  if (key.stream == sim::Stream::detail) return random_.below(bound);
  // A run that would never read a stale value need not keep any.
  if (key == sim::kHasStaleLoads) return rate_of(sim::Stream::memory) != 0 ? 1 : 0;
  // One run in eight, since workers take time to start.
  if (key == sim::kSpreadsFibers) return rates_ >> 61U == 0 ? 1 : 0;
  // Each place is switched on in half of the runs.
  if (key.stream == sim::Stream::buggify && sim::combine(rates_, key.owner) % 2 == 0) return 0;
  const std::uint32_t one_in = rate_of(key.stream);
  if (one_in == 0 || !random_.one_in(one_in)) return 0;
  // Every order of magnitude is as likely, so that a transfer of one byte is not rare.
  const std::uint32_t shift = bound > 16 ? random_.below(std::bit_width(bound) - 1) : 0;
  return random_.below(bound >> shift);
}

std::optional<Fault> Strategy::strike(sim::ChoiceKey /*key*/, Faults possible) {
  constexpr std::uint32_t kRarest = 1U << 30U;
  constexpr std::uint32_t kOrdersOfRarity = 11;
  // Some bugs show only when other faults keep out of the way. So a run has three kinds in four or,
  // in a quarter of the runs, one in four.
  const std::uint64_t mix = sim::scramble(rates_);
  const bool is_sparse = (rates_ >> 59U & 3U) == 0;
  std::uint32_t choice = possible.bits() & (is_sparse ? mix & mix >> 32U : mix | mix >> 32U);
  if (choice == 0) return std::nullopt;
  Odds& odds = odds_.at(std::countr_zero(possible.bits()));
  if (odds.one_in == 0) {
    odds.one_in = 2U << random_.below(kOrdersOfRarity);
    odds.burst = 1U << random_.below(4);
  }
  if (!random_.one_in(odds.one_in)) return std::nullopt;
  if (++odds.struck % odds.burst == 0) odds.one_in = std::min(2 * odds.one_in, kRarest);
  for (std::uint32_t passed = random_.below(std::popcount(choice)); passed > 0; --passed)
    choice &= choice - 1;
  return static_cast<Fault>(std::countr_zero(choice));
}

// The usual one, the newest, and a stretch of the rest.
std::span<sim::Candidate* const> Strategy::sample(const sim::Decision& decision) {
  const std::span<sim::Candidate* const> all = decision.candidates;
  sample_[0] = decision.usual;
  sample_[1] = all.back();
  std::size_t next = random_.below(all.size());
  for (sim::Candidate*& place : std::span(sample_).subspan(2)) {
    place = all[next];
    next = next + 1 == all.size() ? 0 : next + 1;
  }
  return sample_;
}

RandomWalk::RandomWalk(std::uint64_t seed) : Strategy(seed) {
  constexpr std::array<std::uint32_t, 4> kStayMasks = {0, 0, 3, 31};
  stay_mask_ = kStayMasks[random_.below(kStayMasks.size())];
}

sim::Candidate* RandomWalk::pick(const sim::Decision& decision) {
  ++decisions_;
  const std::uint64_t bits = random_.next();
  if (decision.usual == decision.previous && (bits & stay_mask_) != 0) return decision.usual;
  return decision.candidates[(bits >> 32U) * decision.candidates.size() >> 32U];
}

Pct::Pct(std::uint64_t seed, std::uint32_t horizon)
    : Strategy(seed), patience_(patience_for(horizon)) {
  // Shallow bugs are the most common.
  constexpr std::array<std::uint32_t, 8> kCounts = {0, 1, 1, 1, 2, 2, 3, 4};
  const std::uint32_t count = kCounts[random_.below(kCounts.size())];
  for (std::uint32_t i = 0; i < count; ++i) {
    change_points_[i] = 1 + random_.below(std::max(horizon, 1U));
  }
}

sim::Candidate* Pct::pick(const sim::Decision& decision) {
  ++decisions_;
  constexpr std::uint32_t kRotateEvery = 16;
  const bool is_change_point = std::ranges::contains(change_points_, decisions_);
  const bool is_overdue = decisions_ > patience_ && decisions_ % kRotateEvery == 0;
  if (decision.previous_is_waiting || is_overdue || is_change_point) {
    decision.previous->rank = --lowest_rank_;
  }
  const std::span<sim::Candidate* const> candidates = in_view(decision);
  sim::Candidate* best = candidates[0];
  for (sim::Candidate* candidate : candidates) {
    if (candidate->rank == 0) candidate->rank = random_.next() | kLeastFreshRank;
    best = candidate->rank > best->rank ? candidate : best;
  }
  return best;
}

Steering::Steering(std::span<const sim::Departure> schedule) {
  for (const sim::Departure& departure : schedule) departures_[departure.key] = departure.value;
}

sim::Candidate* Steering::pick(const sim::Decision& decision) {
  const auto departure = departures_.find(decision.key);
  if (departure == departures_.end()) return decision.usual;
  const auto named = std::ranges::find(decision.candidates, departure->second, &sim::Candidate::id);
  return named != decision.candidates.end() ? *named : decision.usual;
}

std::uint32_t Steering::draw(sim::ChoiceKey key, std::uint32_t bound) {
  const auto departure = departures_.find(key);
  return departure != departures_.end() && departure->second < bound ? departure->second : 0;
}

std::optional<Fault> Steering::strike(sim::ChoiceKey key, Faults possible) {
  const std::uint32_t value = draw(key, Faults::kKinds + 1);
  if (value == 0 || !possible.contains(static_cast<Fault>(value - 1))) return std::nullopt;
  return static_cast<Fault>(value - 1);
}

}  // namespace weft::props
