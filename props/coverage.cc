#include "weft/props/coverage.h"

#include <vector>

#include <fmt/format.h>

#include "weft/runtime/platform/trap.h"
#include "weft/sim/random.h"

namespace weft::props {

Coverage& Coverage::operator+=(const Coverage& other) {
  runs += other.runs;
  steps += other.steps;
  simulated_seconds += other.simulated_seconds;
  races = std::max(races, other.races);
  states = std::max(states, other.states);
  has_checked |= other.has_checked;
  for (std::size_t kind = 0; kind < faults.size(); ++kind) faults.at(kind) += other.faults.at(kind);
  for (const auto& [words, times] : other.claims) claims[words] += times;
  return *this;
}

std::string Coverage::to_string() const {
  std::string text =
      fmt::format("  {} steps, {:.6g} s of simulated time, {} racing places, {} states", steps,
                  simulated_seconds, races, states);
  std::vector<std::string> struck;
  for (std::size_t kind = 0; kind < faults.size(); ++kind) {
    if (faults.at(kind) != 0)
      struck.push_back(
          fmt::format("{} {}", sim::name_of(static_cast<Fault>(kind)), faults.at(kind)));
  }
  if (!struck.empty()) text += fmt::format("\n  Faults: {}", fmt::join(struck, ", "));
  for (const auto& [words, times] : claims)
    text += fmt::format("\n  Held {} times: {}", times, words);
  return text;
}

void Claims::note(bool holds, std::string_view words, Site site) {
  const std::hash<std::string_view> hash_of;
  const std::uint64_t hash =
      sim::combine(hash_of(words) ^ hash_of(site.file_name()), site.line()) | 1U;
  std::size_t place = hash % kRoom;
  while (table_.at(place).hash != hash && table_.at(place).hash != 0) place = (place + 1) % kRoom;
  Claim& claim = table_.at(place);
  if (claim.hash == 0) {
    if (count_ + 1 == kRoom)
      detail::trap("a property can reach at most 4,095 different sometimes()", site);
    ++count_;
    claim.hash = hash;
    claim.words.assign(fmt::format("{}: {}", detail::describe(site), words));
  }
  claim.times_held += holds ? 1 : 0;
}

std::map<std::string, std::uint64_t> Claims::all() const {
  std::map<std::string, std::uint64_t> claims;
  if (count_ == 0) return claims;
  for (const Claim& claim : table_) {
    if (claim.hash != 0) claims[claim.words.str()] += claim.times_held;
  }
  return claims;
}

}  // namespace weft::props
