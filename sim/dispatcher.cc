// The decision itself, and the orders to directed workers that follow from it.
#include "weft/sim/dispatcher.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "weft/runtime/scheduler/task_queue.h"
#include "weft/sim/port.h"
#include "weft/sim/random.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using Binding = detail::Director::Binding;

// How long runnable work may be held up, in all, between two moments when everything is idle.
constexpr Clock::duration kMostLag = 10ms;
// A task that takes so many steps in a row is probably waiting for another.
constexpr unsigned kLongestStreak = 1000;
// Up to so many workers, a new one is better than one with timers, I/O or isolates to hold up.
constexpr unsigned kSpareWorkers = 8;
bool is_eligible(const Actor& actor) {
  if (actor.thread != nullptr) return true;
  const Pool& pool = actor.queued_by->pool;
  const bool has_worker = actor.binding == Binding::fiber
                              ? pool.crew->can_grow || !pool.free.empty()
                              : actor.queued_by->is_free;
  // With one worker, fibers run in the order of its queue.
  const bool is_in_order = pool.crew->size > 1 || pool.crew->can_grow ||
                           actor.binding == Binding::isolate || &actor.queue->front() == actor.task;
  return has_worker && is_in_order;
}

}  // namespace

void Dispatcher::begin(const Setup& setup, Team& first) {
  setup_ = &setup;
  attention_ = setup.chooser.attention;
  invariants.clear();
  setup.record.steps = setup.record.digest = setup.record.departure_count = 0;
  step_cost_ = setup.grain == Grain::operations ? 1000ns : 100ns;
  lag_left_ = kMostLag;
  streak_ = team_streak_ = 0;
  is_giving_way_ = false;
  spreads_.reset();
  race_watch::begin(setup.finds_races);
  chores_.clear();
  actors_.clear();
  threads_.clear();
  pools_.clear();
  teams_.clear();
  if (!waiting_teams_.empty()) waiting_teams_.clear();
  enrol(first, 0);

  current_ = &threads_.add();
  current_->state = &detail::this_thread();
  current_->port = nullptr;
  current_->order = {};
  first.threads.push_back(current_);
  first.previous = current_->self = current_->running = &(actors_.add() = {});
  first.previous->thread = current_;
  team_ = first.previous->team = current_->team = &first;
}

std::uint64_t Dispatcher::next_id() const {
  Actor& creator = acting();
  return derive_id(creator.id, creator.children++);
}

Actor& Dispatcher::add_actor() {
  const std::uint64_t id = next_id();
  if (actors_.size() >> detail::Task::kTagBits != 0) {
    fail(FailureKind::livelock, "livelock: the run has made more tasks than can be told apart");
  }
  Actor& actor = actors_.add() = {};
  actor.id = actor.dice.id = id;
  actor.team = current_->team;
  actor.parent = current_->running;
  actor.birth = setup_->record.steps;
  actor.index = actors_.size() - 1;
  return actor;
}

void Dispatcher::list(Actor& actor) {
  actor.is_listed = true;
  actor.team->listed.add(actor);
  if (actor.team != team_) [[unlikely]] {
    queue(*actor.team);
  }
}

void Dispatcher::unlist(Actor& actor) {
  if (std::exchange(actor.is_listed, false)) actor.team->listed.remove(actor);
}

[[gnu::always_inline]] inline std::span<Candidate* const> Dispatcher::eligible() {
  const Team& team = *team_;
  if (team.is_halted) [[unlikely]] {
    return {};
  }
  const bool has_worker_for_all =
      team.pools.size() == 1 && team.pools[0]->crew->can_grow &&
      (team.bound_tasks == 0 || team.pools[0]->free.size() == team.pools[0]->crew->size);
  if (has_worker_for_all || setup_->grain == Grain::internals) return team.listed.all();
  eligible_.clear();
  for (Candidate* candidate : team.listed.all()) {
    if (is_eligible(static_cast<Actor&>(*candidate))) eligible_.push_back(candidate);
  }
  return eligible_;
}

[[gnu::always_inline]] inline bool Dispatcher::is_overtaken() {
  if (timeline_.is_empty()) [[likely]] {
    return false;
  }
  const Clock::duration lag = timeline_.next() - timeline_.now();
  Actor& previous = *team_->previous;
  if (lag > lag_left_ || draw({previous.id, previous.decisions++, Stream::clock}, 2) == 0) {
    return false;
  }
  lag_left_ -= lag;
  return true;
}

[[gnu::always_inline]] inline Actor& Dispatcher::pick(std::span<Candidate* const> candidates) {
  Actor& previous = *team_->previous;
  const ChoiceKey key{previous.id, previous.decisions++, Stream::schedule};
  const bool gives_way = std::exchange(is_giving_way_, false) || streak_ >= kLongestStreak;
  Candidate* chosen = candidates[0];
  if (candidates.size() > 1) {
    const bool can_go_on = previous.thread != nullptr && previous.is_listed && !gives_way;
    Candidate* usual = can_go_on ? &previous : candidates[candidates[0] == &previous ? 1 : 0];
    chosen = setup_->chooser.pick({key, candidates, usual, &previous, gives_way});
    if (chosen != usual) record(key, chosen->id, can_go_on);
  }
  if (gives_way && previous.is_listed) [[unlikely]] {
    unlist(previous);
    list(previous);
  }
  streak_ = chosen == &previous && !gives_way ? streak_ + 1 : 0;
  team_->previous = static_cast<Actor*>(chosen);
  return *team_->previous;
}

[[gnu::always_inline]] inline Thread& Dispatcher::begin_step(
    std::span<Candidate* const> candidates) {
  if (++setup_->record.steps > setup_->step_limit) [[unlikely]] {
    fail(FailureKind::livelock, fmt::format("livelock: the run has not ended after {} steps{}",
                                            setup_->step_limit, describe_waits()));
  }
  Actor& actor = pick(candidates);
  Thread& thread = actor.thread != nullptr ? *actor.thread : place(actor);
  if (attention_ >= Attention::outcomes && actor.next.place == 0) {
    const bool starts =
        !std::exchange(actor.has_started, true) && actor.binding != Binding::isolate;
    actor.next = {.place = actor.has_yielded ? 1U : 0U,
                  .effect = starts ? Move::Effect::start : Move::Effect::resume};
    if (setup_->grain == Grain::operations) memory_.synchronise(thread.number);
    show_move(actor, {});
  }
  return thread;
}

Thread& Dispatcher::decide() {
  if (!invariants.empty()) [[unlikely]] {
    check_invariants();
  }
  timeline_.pass(step_cost_);
  if (!waiting_teams_.empty()) [[unlikely]] {
    consider_other_teams();
  }
  for (;;) {
    if (timeline_.has_due()) [[unlikely]] {
      run_due();
    }
    if (!chores_.empty()) [[unlikely]] {
      Thread& thread = *chores_.back();
      chores_.pop_back();
      // A worker that comes free may be what a task has been waiting for.
      if (thread.team != team_ && !thread.team->listed.empty()) queue(*thread.team);
      timeline_.cause = thread.cause;
      return thread;
    }
    const std::span<Candidate* const> candidates = eligible();
    if (candidates.empty()) [[unlikely]] {
      if (!waiting_teams_.empty()) {
        turn_to_next_team();
        continue;
      }
      if (timeline_.is_empty()) fail_in_deadlock();
      lag_left_ = kMostLag;
    } else if (!is_overtaken()) [[likely]] {
      return begin_step(candidates);
    }
    timeline_.skip_to_next();
  }
}

void Dispatcher::report_move(Actor& actor, Outcome outcome) {
  outcome.step = setup_->record.steps;
  if (attention_ == Attention::views && actor.thread != nullptr)
    outcome.view = memory_.hash_of_view(actor.thread->number);
  actor.has_started = true;
  actor.has_yielded = actor.next.effect == Move::Effect::yield && !actor.next.is_atomic;
  setup_->chooser.watch(actor, actor.next, outcome);
}

// To the chooser, what time brings about is the doing of the first thread.
void Dispatcher::run_due() {
  timeline_.run_due();
  if (attention_ >= Attention::outcomes)
    setup_->chooser.watch(actors_[0], {.place = 1, .effect = Move::Effect::write},
                          {.step = setup_->record.steps});
}

void Dispatcher::check_invariants() {
  const detail::Unwatched unwatched;
  if (current_->asides != 0) return;
  ++current_->asides;
  const detail::NoBlocking no_blocking(*current_->state);
  try {
    for (const Invariant& invariant : invariants) {
      if (!invariant.owner->is_dead) (*invariant.check)();
    }
  } catch (...) {
    fail(FailureKind::exception, "an invariant threw: " + detail::describe_current_exception());
  }
  --current_->asides;
}

std::uint32_t Dispatcher::draw(ChoiceKey key, std::uint32_t bound) {
  const std::uint32_t value = bound > 1 ? setup_->chooser.draw(key, bound) : 0;
  if (value != 0) record(key, value, false);
  return value;
}

std::optional<Fault> Dispatcher::strike(ChoiceKey key, Faults possible) {
  const std::optional<Fault> fault = setup_->chooser.strike(key, possible);
  if (fault) record(key, static_cast<unsigned>(*fault) + 1, false);
  return fault;
}

// By default a team goes on until it has nothing to do.
void Dispatcher::consider_other_teams() {
  Team& team = *team_;
  if (team.listed.empty() || team.is_halted) return;
  if (!is_giving_way_ && ++team_streak_ < kLongestStreak) {
    const std::uint32_t drawn =
        draw({team.previous->id, team.previous->stays++, Stream::node}, waiting_teams_.size() + 1);
    if (drawn == 0) return;
    std::swap(waiting_teams_.front(), waiting_teams_[drawn - 1]);
  } else if (std::exchange(is_giving_way_, false)) {
    team.is_giving_way = true;
  }
  turn_to_next_team();
  queue(team);
}

void Dispatcher::turn_to_next_team() {
  team_ = waiting_teams_.front();
  waiting_teams_.pop_front();
  team_->is_queued = false;
  team_streak_ = 0;
  is_giving_way_ = std::exchange(team_->is_giving_way, false);
}

void Dispatcher::record(ChoiceKey key, std::uint64_t value, bool is_preemption) {
  Record& record = setup_->record;
  if (record.departure_count == record.departures.size()) [[unlikely]] {
    fail(FailureKind::livelock, "livelock: the run has made more choices than can be recorded");
  }
  record.departures[record.departure_count++] = {key, value, is_preemption};
}

// Null: a new one.
SimulatedPort* Dispatcher::choose_worker(Actor& fiber, Pool& pool) {
  const bool has_duties = std::ranges::any_of(pool.free, &SimulatedPort::has_duties);
  // Otherwise the free workers are all alike.
  if (has_duties || !pool.crew->can_grow) {
    const std::uint32_t bound =
        pool.free.size() + (pool.crew->can_grow || pool.free.size() > 1 ? 1 : 0);
    if (const std::uint32_t drawn =
            draw({fiber.id, fiber.placements++, Stream::placement}, bound)) {
      return pool.free[drawn - 1];
    }
  }
  const auto idle =
      std::ranges::find(pool.free.rbegin(), pool.free.rend(), false, &SimulatedPort::has_duties);
  if (idle != pool.free.rend()) {
    // One worker that runs fiber after fiber would hide their data races.
    if (!spreads_) spreads_ = draw(kSpreadsFibers, 2) != 0;
    if (!*spreads_) return *idle;
  }
  if (pool.free.empty() || (pool.crew->can_grow && pool.crew->size < kSpareWorkers)) return nullptr;
  return pool.free.front();
}

Thread& Dispatcher::place(Actor& actor) {
  Pool& pool = actor.queued_by->pool;
  SimulatedPort* worker =
      actor.binding == Binding::fiber ? choose_worker(actor, pool) : actor.queued_by;
  Thread* thread = nullptr;
  if (worker != nullptr) {
    worker->stop_waiting();
    thread = worker->thread;
  } else {
    is_hiring_ = true;
    pool.crew->add_worker();
    is_hiring_ = false;
    thread = chores_.back();
    chores_.pop_back();
  }
  --pool.ready_tasks;
  if (actor.binding != Binding::fiber) --team_->bound_tasks;
  thread->order = {std::exchange(actor.task, nullptr), actor.queue, actor.binding};
  thread->running = &actor;
  actor.thread = thread;
  return *thread;
}

void Dispatcher::ready(detail::Task& task, detail::TaskQueue& queue, Binding binding) {
  const detail::Unwatched unwatched;
  Actor& actor = actors_[task.tag];
  actor.task = &task;
  actor.queue = &queue;
  actor.binding = binding;
  actor.queued_by = current_->port;
  actor.cause = timeline_.cause;
  detail::happens_before(&queue);
  actor.team = current_->team;
  ++actor.queued_by->pool.ready_tasks;
  if (binding != Binding::fiber) ++actor.team->bound_tasks;
  if (actor.thread == nullptr) list(actor);  // Otherwise when its thread lets go of it.
}

void Dispatcher::release_task(Thread& thread) {
  Actor& actor = *std::exchange(thread.running, thread.self);
  unlist(actor);
  if (&actor == thread.self) return;
  actor.thread = nullptr;
  if (actor.task != nullptr) list(actor);
}

void Dispatcher::handed_over(detail::Task& task) {
  const detail::Unwatched unwatched;
  release_task(*current_);
  current_->team->previous = current_->running = &actors_[task.tag];
  current_->running->thread = current_;
}

Dispatcher::Order Dispatcher::await_order(Request request) {
  const detail::Unwatched unwatched;
  Thread& thread = *current_;
  synchronise();
  // A worker that was started for a task has its order already.
  if (thread.order.task == nullptr) [[likely]] {
    release_task(thread);
    SimulatedPort& port = *thread.port;
    if (port.has_news(request.deadline)) return {};
    const Pool& pool = port.pool;
    if (request.tell_if_last && pool.ready_tasks == 0 && pool.free.size() + 1 == pool.crew->size) {
      return {.is_last = true};
    }
    port.start_waiting(request.deadline, request.has_duties);
    switch_to(decide());
    synchronise();
  }
  if (thread.order.task != nullptr) detail::happens_after(thread.order.queue);
  return std::exchange(thread.order, {});
}

Pool& Dispatcher::enlist(detail::Crew& crew) {
  Team& team = hiring_team();
  auto found = std::ranges::find(team.pools, &crew, &Pool::crew);
  if (found == team.pools.end()) {
    Pool& added = pools_.add();
    added.crew = &crew;
    added.team = &team;
    added.ports = added.ready_tasks = 0;
    added.free.clear();
    found = team.pools.insert(found, &added);
  }
  ++(*found)->ports;
  return **found;
}

void Dispatcher::discharge(Pool& pool) {
  if (pool.ready_tasks != 0) {  // Fibers that would not end.
    for (Candidate* candidate : std::vector(std::from_range, pool.team->listed.all())) {
      auto& actor = static_cast<Actor&>(*candidate);
      if (actor.thread == nullptr && &actor.queued_by->pool == &pool) unlist(actor);
    }
    pool.ready_tasks = 0;
  }
  if (--pool.ports == 0) std::erase(pool.team->pools, &pool);
}

void Dispatcher::fail(FailureKind kind, std::string_view message, Site site) const {
  setup_->listener.on_failure(kind, message, site);
  std::abort();
}

std::string Dispatcher::describe_waits() const {
  std::string lines;
  for (const Team* team : teams_) {
    if (team->is_dead) continue;
    std::string waits = team->is_halted ? "\n  it is paused" : "";
    for (const Pool* pool : team->pools) waits += pool->crew->describe_waits();
    lines += team->name.empty() || waits.empty()
                 ? waits
                 : fmt::format("\n on node {}{}", team->name, waits);
  }
  return lines;
}

void Dispatcher::fail_in_deadlock() const {
  const std::string waits = describe_waits();
  fail(FailureKind::deadlock,
       "deadlock:" + (waits.empty() ? " every thread sleeps, and nothing can wake one" : waits));
}

}  // namespace weft::sim
