// The world's side of schedule points: what each task is about to do, and doing it.
#include <bit>

#include <fmt/core.h>

#include "weft/sim/port.h"
#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using detail::Action;
using Effect = Move::Effect;

// A task that only loads for so long is spinning.
constexpr unsigned kLoadsOfASpin = 16;

constexpr Clock::duration kSampleEvery = std::chrono::microseconds(100);

Effect effect_of(Action action) {
  switch (action) {
    case Action::load:
      return Effect::read;
    case Action::lock:
      return Effect::lock;
    case Action::unlock:
      return Effect::unlock;
    case Action::join:
      return Effect::join;
    case Action::yield:
    case Action::spin:
      return Effect::yield;
    default:
      return Effect::write;
  }
}

}  // namespace

Clock::time_point World::read_clock() {
  if (setup_ == nullptr || !is_aside()) {
    // Reading it takes time, so that a loop that only watches the clock ends.
    timeline.pass(std::chrono::nanoseconds(20));
    if (setup_ == nullptr) return timeline.now();
    sample_slices();
  }
  return process().machine->clock.read(timeline.now());
}

// Like a profiler, it charges each stretch of time to whoever is running at its end.
[[gnu::always_inline]] inline void World::sample_slices() {
  if (timeline.now() - last_sample_ < kSampleEvery) [[likely]] {
    return;
  }
  const Thread& thread = dispatcher.current();

  const detail::ThreadState& state = *thread.state;
  if (state.fiber == nullptr && state.activation == nullptr) return;
  begin_aside();
  // A report runs the user's sink, which must not find the runtime half way through something.
  if (!state.gate->is_in_use()) {
    last_sample_ = timeline.now();
    thread.port->charge(kSampleEvery);
  }
  end_aside();
}

// Not while the runtime holds something for user code that it calls.
[[gnu::always_inline]] inline bool World::may_switch() const {
  return dispatcher.current().state->gate != &detail::Gate::tripwire;
}

[[gnu::always_inline]] inline void World::count(Action action, Site site) {
  std::uint64_t& digest = setup_->record.digest;
  const std::uint64_t event = dispatcher.acting().id << 8U | static_cast<std::uint8_t>(action);
  digest =
      (std::rotl(digest, 29) ^ event) * kGoldenRatio + timeline.now().time_since_epoch().count();
  if (setup_->trail != nullptr) [[unlikely]] {
    follow_trail(action, site);
  }
}

void World::follow_trail(Action action, Site site) {
  Trail& trail = *setup_->trail;
  const std::uint64_t digest = setup_->record.digest;
  if (!trail.is_followed) return trail.digests.push_back(digest);
  if (trail.followed < trail.digests.size() && trail.digests[trail.followed] == digest) {
    ++trail.followed;
    return;
  }
  dispatcher.fail(
      FailureKind::nondeterminism,
      fmt::format("{}: they first differ at step {}, where the second does `{}`", kNondeterminism,
                  setup_->record.steps, tracer_.describe(action, nullptr, nullptr)),
      site);
}

[[gnu::always_inline]] inline Candidate& World::announce_move(Action action, const void* object,
                                                              Site site) {
  Candidate& mover = *dispatcher.current().running;
  const Object shared = object != nullptr ? objects_.find(object) : Object();
  const std::uint64_t where = std::uint64_t{site.line()} << 8U | static_cast<std::uint8_t>(action);
  mover.next = {
      .place = (dispatcher.acting().kind + (where << 32U | shared.family)) * kGoldenRatio | 1U,
      .object_id = shared.id,
      .object = shared.index,
      .effect = effect_of(action)};
  return mover;
}

void World::step(Action action, const void* object, Site site, const detail::Payload* payload) {
  const detail::Unwatched unwatched;
  if (is_aside()) [[unlikely]] {
    return;
  }
  sample_slices();
  if (may_switch()) [[likely]] {
    // A condition variable's wait unlocks after it has joined the queue.
    if (action != Action::unlock) ++dispatcher.current().running->calls;
    saboteur.at_step();
    if (dispatcher.is_watched()) announce_move(action, object, site);
    dispatcher.schedule_point();
  }
  if (setup_->grain == Grain::operations) memory.synchronise(dispatcher.current().number);
  if (dispatcher.is_watched()) dispatcher.show_move({});
  loads_in_a_row_ = 0;
  if (action == Action::yield) dispatcher.give_way();
  count(action, site);
  // A spawn is traced once its child has a name.
  if (setup_->is_traced && action != Action::spawn) [[unlikely]] {
    emit(tracer_.describe(action, object, payload), site);
  }
}

void World::pass_turn() {
  const detail::Unwatched unwatched;
  if (!is_aside() && may_switch()) dispatcher.schedule_point();
  memory.synchronise(dispatcher.current().number);
}

void World::tell(std::string what, Site site) {
  count(Action::fault, site);
  if (setup_->is_traced) emit(std::move(what), site, Origin::world);
}

[[gnu::always_inline]] inline Exchange World::exchange(const detail::Access& access) {
  if (!std::exchange(has_accessed_, true) && dispatcher.draw(kHasStaleLoads, 2) != 0)
    memory.switch_on();
  if (!memory.is_on()) return perform(access);
  const std::size_t thread = dispatcher.current().number;
  if (access.action == Action::fence) memory.fence(thread, access.order);
  if (access.action == Action::heavy_fence) memory.fence_all_threads();
  if (access.size == 0) return {};
  Actor& actor = *dispatcher.current().running;
  return memory.access(thread, objects_.find(access.object), access,
                       {actor.id, actor.accesses++, Stream::memory});
}

std::uint64_t World::access(const detail::Access& access) {
  const detail::Unwatched unwatched;
  if (is_aside() && access.action != Action::spin) [[unlikely]] {
    const Exchange done = perform(access);
    race_watch::access(dispatcher.current(), access, done.is_write);
    return done.found;
  }
  if (!access.is_internal) sample_slices();
  loads_in_a_row_ = access.action == Action::load ? loads_in_a_row_ + 1 : 0;
  if (access.action == Action::spin || loads_in_a_row_ == kLoadsOfASpin) {
    loads_in_a_row_ = 0;
    timeline.pass(std::chrono::microseconds(1));
    dispatcher.give_way();
  }
  if (dispatcher.is_watched()) {
    Move& move = announce_move(access.action, access.object, access.site).next;
    // A fence of all threads concerns everyone, as the runtime's calls do.
    move.is_atomic = access.action != Action::heavy_fence;
    move.is_weak = access.size != 0 && access.order != std::memory_order_seq_cst;
  }
  if (may_switch() || access.action == Action::spin) dispatcher.schedule_point();
  const Exchange done = exchange(access);
  race_watch::access(dispatcher.current(), access, done.is_write);
  if (dispatcher.is_watched())
    dispatcher.show_move({done.found, done.left, done.is_write, done.is_stale});
  count(access.action, access.site);
  if (setup_->is_traced) [[unlikely]] {
    emit(tracer_.describe(access, done.found) + (done.is_stale ? " (stale)" : ""), access.site,
         access.is_internal ? Origin::runtime : Origin::task);
  }
  return done.found;
}

void World::note(Action action, const void* object, Site site, const detail::Payload* payload) {
  const detail::Unwatched unwatched;
  ++dispatcher.current().running->calls;
  count(action, site);
  if (action == Action::end && dispatcher.is_watched()) {
    dispatcher.current().running->next = {.place = 1, .effect = Effect::end};
    dispatcher.show_move({});
  }
  if (setup_->is_traced) [[unlikely]] {
    emit(tracer_.describe(action, object, payload), site);
  }
}

}  // namespace weft::sim
