#include "weft/props/explorer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "weft/runtime/platform/sanitizers.h"
#include "weft/sim/random.h"

namespace weft::props {
namespace {

using sim::Candidate;
using sim::combine;
using sim::Stream;
using Effect = sim::Move::Effect;

constexpr std::size_t kMostVisits = std::size_t{1} << 23U;
constexpr std::size_t kFirstVisits = std::size_t{1} << 10U;
constexpr std::uint64_t kLongestPath = 10'000'000;
// So many looks at the same thing are still no spin.
constexpr unsigned kPlainLooks = 2;
// A loop that looks like a spin may give up by itself, so it gets one chance to run on so long.
constexpr unsigned kMostRepeats = 100;
// Of a choice with more values, only the first two and the last are tried.
constexpr std::uint32_t kMostValues = 16;

}  // namespace

struct Explorer::Progress {
  std::size_t path_size;
  std::uint64_t runs;
  std::uint32_t search;  // Visits of earlier ones do not count.
  std::size_t visit_count;
  std::size_t table_size;
  bool has_finished;
  // Stale values make many more states, so they are left out until the program is seen to allow
  // them.
  bool has_weak_orders;
  bool models_them;
};

Explorer::Explorer(const Exhaustive& limits, std::uint64_t step_limit)
    : limits_(limits),
      progress_memory_(sizeof(Progress)),
      path_memory_(4 * std::min(step_limit + 1, kLongestPath) * sizeof(Branch)),
      visits_memory_(kMostVisits * sizeof(Visit)),
      progress_(progress_memory_.as<Progress>().front()) {
  attention = sim::Attention::views;
  restart();
}

void Explorer::restart() {
  progress_ = {.search = progress_.search + 1, .table_size = kFirstVisits};
}

bool Explorer::has_finished() const { return progress_.has_finished; }

bool Explorer::next_path() {
  if (progress_.has_weak_orders && !progress_.models_them) {
    restart();
    progress_.has_weak_orders = progress_.models_them = true;
  }
  const std::span<Branch> path = path_memory_.as<Branch>();
  std::size_t& size = progress_.path_size;
  if (progress_.runs != 0) {
    while (size != 0 && path[size - 1].taken + 1 == path[size - 1].count) --size;
    progress_.has_finished = size == 0;
    if (size == 0) return false;
    ++path[size - 1].taken;
  }
  ++progress_.runs;
  depth_ = preemptions_ = state_ = changes_ = 0;
  is_known_ground_ = false;
  objects_.assign(1, {});
  tasks_.clear();
  return true;
}

std::uint32_t Explorer::branch(std::uint32_t count) {
  const std::span<Branch> path = path_memory_.as<Branch>();
  if (count < 2 || is_known_ground_ || depth_ == path.size()) return 0;
  if (depth_ == progress_.path_size) path[progress_.path_size++] = {0, count};
  // Only a program that does not repeat itself could offer fewer now.
  return std::min(path[depth_++].taken, count - 1);
}

bool Explorer::has_been_here(const sim::Decision& decision) {
  if (!limits_.reduces || depth_ < progress_.path_size) return false;
  const bool is_bounded = limits_.preemptions != Exhaustive().preemptions;
  // Who goes on for free is part of the state, and so is who is spinning.
  std::uint64_t state = combine(
      state_, is_bounded && decision.usual == decision.previous ? decision.previous->id : 0);
  for (const Candidate* option : options_) {
    state += combine(option->id + option->next.place + option->next.object_id, repeats_of(*option));
  }
  const std::uint32_t spent = is_bounded ? preemptions_ : 0;

  const std::span<Visit> visits = visits_memory_.as<Visit>();
  const auto slot_for = [&](std::uint64_t wanted) -> Visit& {
    for (std::size_t place = wanted >> 32U;; ++place) {
      Visit& visit = visits[place & (progress_.table_size - 1)];
      if (visit.search != progress_.search || visit.state == wanted) return visit;
    }
  };
  Visit& visit = slot_for(state);
  const bool is_new = visit.search != progress_.search;
  if (!is_new && visit.preemptions <= spent) return true;
  // A full table only costs time.
  if (is_new && 2 * progress_.visit_count >= kMostVisits) return false;
  visit = {state, progress_.search, spent};
  if (is_new && 2 * ++progress_.visit_count > progress_.table_size) {
    std::vector<Visit> kept;
    for (Visit& each : visits.first(progress_.table_size)) {
      if (each.search == progress_.search) kept.push_back(std::exchange(each, {}));
    }
    progress_.table_size *= 2;
    for (const Visit& each : kept) slot_for(each.state) = each;
  }
  return false;
}

unsigned Explorer::repeats_of(const Candidate& candidate) const {
  if (candidate.index >= tasks_.size()) return 0;
  const Task& task = tasks_[candidate.index];
  return task.looks_since == changes_ ? task.repeats : 0;
}

Candidate* Explorer::pick(const sim::Decision& decision) {
  Candidate* previous = decision.previous;
  const bool can_go_on = std::ranges::contains(decision.candidates, previous);
  const unsigned repeats = can_go_on ? repeats_of(*previous) : 0;
  if (repeats > 1 && repeats < kMostRepeats) return previous;

  options_.clear();
  for (Candidate* candidate : decision.candidates) {
    if (repeats_of(*candidate) == 0) options_.push_back(candidate);
  }
  if (repeats == 1) options_.push_back(previous);
  // All spin, so they take turns.
  if (options_.empty()) return decision.candidates[decision.candidates[0] == previous ? 1 : 0];
  const bool would_preempt = decision.usual == previous && repeats == 0;
  if (would_preempt && !can_afford_one()) return previous;
  if (const auto usual = std::ranges::find(options_, decision.usual);
      usual != options_.end() && repeats == 0) {
    std::rotate(options_.begin(), usual, usual + 1);
  }
  if (options_.size() > 1 && !is_known_ground_) is_known_ground_ = has_been_here(decision);
  Candidate* chosen = options_[branch(options_.size())];
  if (would_preempt && chosen != previous) ++preemptions_;
  return chosen;
}

std::uint32_t Explorer::draw(sim::ChoiceKey key, std::uint32_t bound) {
  if (key == sim::kHasStaleLoads) return progress_.models_them ? 1 : 0;
  if (key == sim::kSpreadsFibers) return detail::kHasTsan ? 1 : 0;
  const bool is_free =
      key.stream == Stream::memory || key.stream == Stream::select || key.stream == Stream::detail;
  if (!is_free && !can_afford_one()) return 0;
  std::uint32_t value = branch(bound <= kMostValues ? bound : 3);
  if (value == 0) return 0;
  if (bound > kMostValues && value == 2) value = bound - 1;
  preemptions_ += is_free ? 0 : 1;
  // Which store a load reads is part of the view that it ends with.
  if (key.stream != Stream::memory) {
    state_ += combine(combine(key.owner, key.count),
                      std::uint64_t{value} << 8U | static_cast<unsigned>(key.stream));
  }
  return value;
}

std::optional<Fault> Explorer::strike(sim::ChoiceKey key, Faults possible) {
  std::uint32_t bits = possible.bits();
  std::uint32_t drawn = draw(key, std::min<std::uint32_t>(std::popcount(bits) + 1, kMostValues));
  if (drawn == 0) return std::nullopt;
  while (--drawn != 0) bits &= bits - 1;
  return static_cast<Fault>(std::countr_zero(bits));
}

bool Explorer::is_repeat(Task& task, const sim::Move& move, const sim::Outcome& outcome) {
  constexpr std::size_t kLongestSpin = 64;
  if (move.effect == Effect::resume && move.place != 0) return task.repeats != 0;  // After a yield.
  const bool is_idle = move.is_atomic ? !outcome.is_write || outcome.found == outcome.left
                                      : move.effect == Effect::read || move.effect == Effect::yield;
  if (!is_idle) ++changes_;
  if (std::exchange(task.looks_since, changes_) != changes_ || task.looks.size() == kLongestSpin) {
    task.looks.clear();
    task.repeats = 0;
  }
  if (!is_idle) return false;
  const std::uint64_t look = combine(move.place + move.object_id, outcome.found);
  // One that reads a stale value is not stuck: it may read a newer one by itself.
  if (!outcome.is_stale && std::ranges::count(task.looks, look) >= kPlainLooks)
    return ++task.repeats, true;
  task.looks.push_back(look);
  task.repeats = 0;
  return false;
}

void Explorer::watch(Candidate& task, const sim::Move& move, const sim::Outcome& outcome) {
  progress_.has_weak_orders |= move.is_weak;
  if (task.index >= tasks_.size()) tasks_.resize(task.index + 1);
  if (move.object >= objects_.size()) objects_.resize(move.object + 1);
  Task& own = tasks_[task.index];
  if (is_repeat(own, move, outcome)) return;

  // Atomics and locks have an object of their own. Any other call may touch all that the runtime
  // has.
  const bool is_on_lock = move.effect == Effect::lock || move.effect == Effect::unlock;
  Object* direct =
      move.object != 0 && (move.is_atomic || is_on_lock) ? &objects_[move.object] : nullptr;
  Object* runtime = move.is_atomic || move.effect == Effect::start ? nullptr : objects_.data();
  const std::array<std::pair<Object*, bool>, 2> uses = {
      {{direct, outcome.is_write || is_on_lock},
       {runtime, !is_on_lock && move.effect != Effect::read && move.effect != Effect::end}}};
  own.hash = combine(combine(own.hash + task.id, move.place), outcome.view);
  for (const auto& [object, writes] : uses) {
    if (object != nullptr) own.hash = combine(own.hash + object->write, writes ? object->reads : 0);
  }
  for (const auto& [object, writes] : uses) {
    if (object != nullptr)
      *object = writes ? Object{own.hash} : Object{object->write, object->reads + own.hash};
  }
  state_ += own.hash;
}

}  // namespace weft::props
