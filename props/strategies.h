// The sources of choices.
#pragma once

#include <array>
#include <unordered_map>

#include "weft/props/run.h"
#include "weft/sim/random.h"

namespace weft::props {

// What all that search have in common. How often the clock, the network and placement depart from
// their defaults is picked afresh for each run, so that some runs are calm and some wild.
class Strategy : public sim::Chooser {
 public:
  std::uint32_t draw(sim::ChoiceKey key, std::uint32_t bound) final;
  std::optional<Fault> strike(sim::ChoiceKey key, Faults possible) final;
  std::uint32_t decisions() const { return decisions_; }
  // Its rates stay as they are.
  void reseed(std::uint64_t seed) { random_ = sim::Random(seed); }

 protected:
  explicit Strategy(std::uint64_t seed) : random_(seed), rates_(random_.next()) {}
  ~Strategy() = default;

  // A run that has made so many decisions is far longer than expected: some task may be starving.
  static std::uint32_t patience_for(std::uint32_t horizon) { return 4 * horizon + 1000; }

  // Those to choose from. Of a crowd it is a sample, so that a step costs the same however large.
  std::span<sim::Candidate* const> in_view(const sim::Decision& decision) {
    return decision.candidates.size() <= kLargestWholeView ? decision.candidates : sample(decision);
  }

  sim::Random random_;
  std::uint32_t decisions_ = 0;

 private:
  static constexpr std::size_t kLargestWholeView = 256;

  std::span<sim::Candidate* const> sample(const sim::Decision& decision);

  // One in so many of its choices departs, or with 0, none.
  std::uint32_t rate_of(sim::Stream stream) const;

  std::uint64_t rates_;  // Two bits for each stream.
  std::array<sim::Candidate*, 64> sample_;

  // How likely a fault is at each chance. It falls as they strike, so a program that retries gets
  // through in the end, and a run of any length has some.
  struct Odds {
    std::uint32_t one_in;  // 0 until the first chance.
    std::uint16_t burst;   // So many strike before it halves.
    std::uint16_t struck;
  };
  std::array<Odds, Faults::kKinds> odds_{};  // By the first of the faults that share a chance.
};

// Picks any candidate, at every step or at a share of them.
class RandomWalk final : public Strategy {
 public:
  explicit RandomWalk(std::uint64_t seed);
  sim::Candidate* pick(const sim::Decision& decision) override;

 private:
  std::uint32_t stay_mask_;
};

// Probabilistic concurrency testing (Burckhardt and others, 2010): runs the candidate of highest
// random priority, and demotes the running one at a few random steps.
class Pct final : public Strategy {
 public:
  Pct(std::uint64_t seed, std::uint32_t horizon);
  sim::Candidate* pick(const sim::Decision& decision) override;

 private:
  // Fresh ranks lie above this, and demoted ones count down from it.
  static constexpr std::uint64_t kLeastFreshRank = std::uint64_t{1} << 63U;

  std::array<std::uint32_t, 4> change_points_{};  // 0 is none.
  std::uint32_t patience_;
  std::uint64_t lowest_rank_ = kLeastFreshRank;
};

// Follows a recorded schedule. Wherever that has nothing that applies, it takes the default.
class Steering final : public sim::Chooser {
 public:
  explicit Steering(std::span<const sim::Departure> schedule);
  sim::Candidate* pick(const sim::Decision& decision) override;
  std::uint32_t draw(sim::ChoiceKey key, std::uint32_t bound) override;
  std::optional<Fault> strike(sim::ChoiceKey key, Faults possible) override;

 private:
  struct Hash {
    std::size_t operator()(const sim::ChoiceKey& key) const {
      return key.owner + key.count * sim::kGoldenRatio + static_cast<unsigned>(key.stream);
    }
  };

  std::unordered_map<sim::ChoiceKey, std::uint64_t, Hash> departures_;
};

}  // namespace weft::props
