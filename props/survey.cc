#include "weft/props/survey.h"

#include <bit>
#include <utility>

namespace weft::props {
namespace {

using Effect = sim::Move::Effect;

constexpr std::size_t kMostVisits = 4096;

// Anything as large as an address differs from one process to the next.
std::uint64_t without_addresses(std::uint64_t value) {
  constexpr std::uint64_t kSmall = std::uint64_t{1} << 32U;
  return value + kSmall < 2 * kSmall ? value : kSmall;
}

template <class T>
T& at(std::vector<T>& all, std::size_t index) {
  if (index >= all.size()) [[unlikely]] {
    all.resize(index + 1);
  }
  return all[index];
}

}  // namespace

void Survey::begin(const Seed& seed, SeededStrategy& strategy) {
  constexpr std::uint32_t kStatesOfARun = 256;
  seed_ = &seed;
  strategy_ = &strategy;
  objects_.clear();
  tasks_.clear();
  visits_.clear();
  values_ = places_ = contended_count_ = 0;
  // Of a long run's states, only a sample.
  state_mask_ = std::bit_floor(seed.horizon / kStatesOfARun | 1U) - 1;
  replayed_choices_ = seed.forks[seed.forks.size() - 1].choice;
}

std::optional<Fault> Survey::strike(sim::ChoiceKey key, Faults possible) {
  const std::optional<Fault> fault = strategy_->strike(key, possible);
  if (fault) places_ += sim::scramble(static_cast<unsigned>(*fault) + 1);
  return fault;
}

void Survey::watch(sim::Candidate& task, const sim::Move& move, const sim::Outcome& outcome) {
  Task& own = at(tasks_, task.index);
  const std::uint64_t lock = std::uint64_t{1} << (move.object % 64);
  if (move.effect == Effect::join) own.joined = outcome.step;
  if (move.effect == Effect::unlock) own.locks &= ~lock;
  if (move.object != 0 && move.effect <= Effect::lock) look_for_races(task, move, outcome);
  if (move.effect == Effect::lock) own.locks |= lock;
  note_state(task, move, outcome);
}

// Two uses race unless a lock, a spawn or a join plainly orders them.
void Survey::look_for_races(const sim::Candidate& task, const sim::Move& move,
                            const sim::Outcome& outcome) {
  const Task& own = tasks_[task.index];
  Shared& object = at(objects_, move.object);
  const auto check = [&](const Use& earlier) {
    if (earlier.task == nullptr || earlier.task == &task || (earlier.locks & own.locks) != 0 ||
        earlier.step < own.joined || (earlier.task == task.parent && earlier.step <= task.birth)) {
      return;
    }
    guide_.note_race(earlier.place, earlier.task->kind);
    guide_.note_race(move.place, task.kind);
    if (std::exchange(object.is_contended, true)) return;
    if (sim::combine(seed_->value, contended_count_) % (contended_count_ + 1) == 0) {
      contended_ = move.object;
      contended_id_ = move.object_id;
    }
    ++contended_count_;
  };
  const Use use{&task, move.place, own.locks, outcome.step};
  check(object.write);
  if (move.effect == Effect::read) {
    if (object.read.task != &task) object.other_read = object.read;
    object.read = use;
  } else {
    check(object.read);
    check(object.other_read);
    object.write = use;
  }
  if (seed_->forks.size() == 0 && visits_.size() < kMostVisits)
    visits_.push_back({move.object, task.index, task.kind});
}

// Tasks of one kind are interchangeable.
void Survey::note_state(const sim::Candidate& task, const sim::Move& move,
                        const sim::Outcome& outcome) {
  const std::uint64_t place = sim::scramble(move.place);
  places_ += place - std::exchange(tasks_[task.index].hash, place);
  const auto note = [this](Guide::Detail detail, std::uint64_t state) {
    if ((state & state_mask_) == 0 && strategy_->choices() >= replayed_choices_)
      guide_.note_state(detail, state, *seed_, strategy_->choices());
  };
  if (outcome.is_write) {
    const std::uint64_t value = sim::combine(move.object_id, without_addresses(outcome.left));
    values_ += value - std::exchange(at(objects_, move.object).hash, value);
    note(Guide::Detail::values, values_);
  }
  note(Guide::Detail::places, values_ + places_);
}

void Survey::end() {
  if (contended_count_ == 0 || visits_.empty()) return;
  struct Kind {
    std::uint64_t kind;
    std::size_t operations;
    std::size_t tasks;
  };
  std::array<Kind, 8> kinds{};
  for (const Visit& visit : visits_) {
    if (visit.object != contended_) continue;
    auto* kind = std::ranges::find_if(
        kinds, [&](const Kind& each) { return each.tasks == 0 || each.kind == visit.kind; });
    if (kind == kinds.end()) continue;
    kind->kind = visit.kind;
    ++kind->operations;
    kind->tasks += std::exchange(tasks_[visit.task].joined, UINT64_MAX) != UINT64_MAX ? 1 : 0;
  }
  decltype(Seed::aim) aim;
  aim.add(contended_id_);
  for (const Kind& each : kinds) {
    if (each.tasks != 0) aim.add(Surw::pack(each.kind, each.operations / each.tasks));
  }
  guide_.note_contended(aim);
}

}  // namespace weft::props
