#include "weft/props/guide.h"

namespace weft::props {
namespace {

constexpr std::uint32_t kMostRaces = 1024;
constexpr std::uint32_t kMostStates = 1U << 18U;
constexpr std::uint32_t kMostParents = 1U << 16U;
// So long, a race that has not been tried comes before all else.
constexpr std::uint64_t kOpeningRuns = 64;

// Numbers hashes in the order in which they come. The table that it uses grows with their count, so
// that a short search touches little memory.
template <class Entry, std::uint32_t kRoom>
struct Register {
  // Null if it is new and there is no room.
  Entry* find_or_add(std::uint64_t hash) {
    std::uint32_t& slot = slot_for(hash);
    if (slot != 0) return &entries[slot - 1];
    if (count == kRoom) return nullptr;
    entries[count] = {hash};
    slot = ++count;
    if (2 * count > table_size()) grow();
    return &entries[count - 1];
  }

  std::uint32_t table_size() const { return 256U << doublings; }

  std::uint32_t& slot_for(std::uint64_t hash) {
    for (std::uint32_t place = hash >> 32U;; ++place) {
      std::uint32_t& slot = slots[place & (table_size() - 1)];
      if (slot == 0 || entries[slot - 1].hash == hash) return slot;
    }
  }

  void clear() {
    std::fill_n(slots.begin(), table_size(), 0);
    count = doublings = 0;
  }

  void grow() {
    std::fill_n(slots.begin(), table_size(), 0);
    ++doublings;
    for (std::uint32_t i = 0; i < count; ++i) slot_for(entries[i].hash) = i + 1;
  }

  std::uint32_t count;
  std::uint32_t doublings;
  std::array<std::uint32_t, std::size_t{2} * kRoom> slots;
  std::array<Entry, kRoom> entries;
};

struct Race {
  std::uint64_t hash;  // Its place.
  std::uint64_t kind = 0;
  std::uint32_t tries = 0;
};

struct State {
  std::uint64_t hash;
  std::uint32_t visits = 0;
  // The shortest way there that is known.
  std::uint32_t parent = 0;
  std::uint32_t choices = 0;
};

}  // namespace

struct Guide::Knowledge {
  decltype(Seed::aim) contended;
  std::uint32_t horizon;
  std::uint32_t untried_races;
  std::uint32_t parent_count;
  Register<Race, kMostRaces> races;
  std::array<Register<State, kMostStates>, 2> states;  // For each Detail.
  std::array<Seed, kMostParents> parents;              // A ring.
};

Guide::Guide() : memory_(sizeof(Knowledge)), known_(memory_.as<Knowledge>().front()) {}

std::size_t Guide::races() const { return known_.races.count; }
std::size_t Guide::states() const { return known_.states[1].count; }

void Guide::forget(std::uint32_t horizon) {
  known_.contended.keep_first(0);
  known_.horizon = horizon;
  known_.untried_races = known_.parent_count = 0;
  known_.races.clear();
  for (auto& states : known_.states) states.clear();
}

// Rounded up, so that it is never 0.
void Guide::note_length(std::uint32_t decisions) {
  known_.horizon = (3 * known_.horizon + decisions + 3) / 4;
}

bool Guide::plan(std::uint64_t run, Seed& seed, std::optional<Method> only_method) {
  seed.horizon = known_.horizon;
  enum Turn : std::uint8_t { kWalk, kPct, kPos, kSurw, kPostpone, kMutate };
  constexpr std::array kTurns = {kPos,  kWalk, kPct, kPostpone, kMutate,
                                 kSurw, kWalk, kPct, kMutate};
  sim::Random random(~seed.value);
  kept_as_.reset();
  seed.aim.keep_first(0);
  seed.forks.keep_first(0);
  const bool is_opening = run < kOpeningRuns;
  Turn turn = kTurns.at(run % kTurns.size());
  if (is_opening && known_.untried_races != 0 && run % 8 != 0) turn = kPostpone;

  if (only_method) turn = static_cast<Turn>(*only_method);

  if (turn == kPostpone && aim_at_a_race(seed, random)) return is_opening;
  if (turn == kMutate && mutate(seed, random)) return true;
  seed.method = turn <= kSurw ? static_cast<Method>(turn) : Method::pos;
  if (turn == kSurw) seed.aim = known_.contended;
  return is_opening || run % kTurns.size() == 0;
}

// One of those that have been tried least.
bool Guide::aim_at_a_race(Seed& seed, sim::Random& random) {
  Race* chosen = nullptr;
  std::uint32_t equals = 0;
  for (Race& race : std::span(known_.races.entries).first(known_.races.count)) {
    if (chosen != nullptr && race.tries > chosen->tries) continue;
    equals = chosen != nullptr && race.tries == chosen->tries ? equals + 1 : 1;
    if (random.one_in(equals)) chosen = &race;
  }
  if (chosen == nullptr) return false;
  if (chosen->tries == 0) --known_.untried_races;
  seed.method = Method::postpone;
  seed.aim.add(chosen->hash);
  seed.aim.add(chosen->tries++ % 2 == 0 ? chosen->kind : 0);
  return true;
}

// Goes back to a state that few runs have been in, and on from there at random.
bool Guide::mutate(Seed& seed, sim::Random& random) {
  constexpr int kRivals = 8;
  State* rarest = nullptr;
  auto& states = known_.states.at(known_.states[0].count == 0 ? 1 : random.below(2));
  for (int i = 0; i < kRivals && states.count != 0; ++i) {
    State& state = states.entries[random.below(states.count)];
    if (rarest == nullptr || state.visits < rarest->visits) rarest = &state;
  }
  if (rarest == nullptr) return false;
  ++rarest->visits;
  seed = known_.parents[rarest->parent];
  const auto is_later = [&](const Fork& fork) { return fork.choice >= rarest->choices; };
  const std::size_t earlier = std::ranges::find_if(seed.forks, is_later) - seed.forks.begin();
  seed.forks.keep_first(seed.forks.is_full() ? std::min(earlier, seed.forks.size() - 1) : earlier);
  seed.forks.add({rarest->choices, static_cast<std::uint32_t>(random.next())});
  return true;
}

void Guide::note_race(std::uint64_t place, std::uint64_t kind) {
  const std::uint32_t before = known_.races.count;
  if (Race* race = known_.races.find_or_add(place)) race->kind = kind;
  known_.untried_races += known_.races.count - before;
}

void Guide::note_state(Detail detail, std::uint64_t state, const Seed& seed,
                       std::uint32_t choices) {
  State* known = known_.states.at(static_cast<std::size_t>(detail)).find_or_add(state);
  if (known == nullptr || (known->visits++ != 0 && known->choices <= choices)) return;
  if (!kept_as_) {
    kept_as_ = known_.parent_count++ % kMostParents;
    known_.parents[*kept_as_] = seed;
  }
  known->parent = *kept_as_;
  known->choices = choices;
}

void Guide::note_contended(const decltype(Seed::aim)& aim) { known_.contended = aim; }

}  // namespace weft::props
