// The dispatcher's threads and teams: starting, blocking, waking and ending them.
#include "weft/runtime/platform/trap.h"
#include "weft/sim/dispatcher.h"
#include "weft/sim/port.h"
#include "weft/sim/world.h"

namespace weft::sim {
namespace {

// As large as a real thread's, because isolates' handlers run on it.
constexpr std::size_t kThreadStackSize = std::size_t{8} * 1024 * 1024;

detail::Stack& new_stack(detail::ThreadCaches& caches) {
  const Result<detail::Stack*> stack =
      detail::StackPool::of(kThreadStackSize, detail::kDefaultGuardSize).take(caches);
  if (!stack) detail::trap("no stack for a simulated thread: " + stack.error().message());
  return **stack;
}

}  // namespace

void Dispatcher::enrol(Team& team, std::uint64_t id) {
  team.id = id;
  team.name = {};
  team.threads.clear();
  team.pools.clear();
  team.listed.clear();
  team.held_chores.clear();
  team.bound_tasks = 0;
  team.previous = nullptr;
  team.is_halted = team.is_dead = team.is_queued = team.is_giving_way = false;
  teams_.push_back(&team);
}

void Dispatcher::queue(Team& team) {
  if (&team != team_ && !team.is_halted && !std::exchange(team.is_queued, true))
    waiting_teams_.push_back(&team);
}

void Dispatcher::halt(Team& team) {
  team.is_halted = true;
  std::erase_if(chores_, [&](Thread* thread) {
    return thread->team == &team && (team.held_chores.push_back(thread), true);
  });
}

void Dispatcher::release(Team& team) {
  team.is_halted = false;
  for (Thread* thread : std::exchange(team.held_chores, {})) unblock(*thread);
  queue(team);
}

void Dispatcher::bury(Team& team) {
  halt(team);
  team.is_dead = true;
  for (const Thread* thread : team.threads) {
    if (thread->port != nullptr) thread->port->set_alarm({});
  }
}

void Dispatcher::end() {
  race_watch::gather();
  for (std::size_t i = 1; i < threads_.size(); ++i) {
    Thread& thread = threads_[i];
    if (thread.has_exited) continue;
    race_watch::abandon(thread);
    abandon_stack(thread.own_context, thread.stack->bottom, thread.stack->top());
  }
}

Thread& Dispatcher::start_thread(void (*body)(void*), void* argument, Team& team) {
  const detail::ThreadState& first = *threads_[0].state;
  Thread& thread = threads_.add();
  if (thread.stack == nullptr) thread.stack = &new_stack(*first.caches);
  // Threads that never switch inside a gate can share one, and then no bias is ever revoked.
  thread.own_state = {.gate = setup_->grain == Grain::operations ? first.gate : &thread.own_gate,
                      .exceptions = first.exceptions,
                      .caches = first.caches};
  thread.state = &thread.own_state;
  // Workers that the director adds must not change the ids of what the program creates.
  Actor& self = actors_.add() = {};
  self.id = self.dice.id = team.id + team.threads.size();
  self.team = thread.team = &team;
  team.threads.push_back(&thread);
  if (team.previous == nullptr) team.previous = &self;

  thread.number = threads_.size() - 1;
  self.kind = 1;
  self.parent = current_->running;
  self.birth = setup_->record.steps;
  self.index = actors_.size() - 1;
  self.thread = &thread;
  thread.self = thread.running = &self;
  thread.port = nullptr;
  thread.order = {};
  thread.body = body;
  thread.argument = argument;
  thread.joiner = nullptr;
  thread.has_begun = thread.has_exited = false;
  thread.resumes = 0;
  thread.asides = 0;
  synchronise();
  prepare_stack(thread, thread.stack->bottom, thread.stack->top(), thread_main);
  race_watch::start(thread);
  thread.own_context = thread;
  // A worker that the director adds stands for one that began with its runtime.
  if (!is_hiring_) detail::happens_before(&thread);
  unblock(thread);
  return thread;
}

void Dispatcher::thread_main(detail::Continuation* self, detail::Continuation* from) {
  begin_stack(from);
  auto& thread = static_cast<Thread&>(*self);
  Dispatcher& dispatcher = world().dispatcher;
  race_watch::arrive();
  {
    const detail::Unwatched unwatched;
    thread.has_begun = true;
    detail::happens_after(&thread);
    detail::happens_after(thread.team);
    dispatcher.synchronise();
  }
  const bool has_own_gate = thread.state->gate == &thread.own_gate;
  if (has_own_gate) thread.own_gate.come_back();
  thread.body(thread.argument);
  if (has_own_gate) thread.own_gate.go_away();
  exit_stack(dispatcher.end_thread(), detail::Ordering::unordered);
}

Thread& Dispatcher::end_thread() {
  const detail::Unwatched unwatched;
  Thread& thread = *current_;
  detail::happens_before(&thread);
  synchronise();
  thread.has_exited = true;
  unlist(*thread.self);
  if (thread.joiner != nullptr) unblock(*thread.joiner);
  current_ = &decide();
  detail::set_this_thread(*current_->state);
  race_watch::depart(thread, *current_);
  return *current_;
}

void Dispatcher::join(Thread& thread) {
  if (!thread.has_exited) thread.joiner = current_;
  thread.has_exited ? synchronise() : block();
  detail::happens_after(&thread);
}

void Dispatcher::pause() {
  --current_->resumes < 0 ? block() : synchronise();
  detail::happens_after(current_);
}

void Dispatcher::resume(Thread& thread) {
  synchronise();
  detail::happens_before(&thread);
  if (thread.resumes++ < 0) unblock(thread);
}

void Dispatcher::block() {
  synchronise();
  unlist(*current_->running);
  switch_to(decide());
  synchronise();
}

void Dispatcher::unblock(Thread& thread) {
  thread.cause = timeline_.cause;
  if (thread.team->is_halted) return thread.team->held_chores.push_back(&thread);
  if (setup_->grain == Grain::operations) return chores_.push_back(&thread);
  list(*thread.running);
}

}  // namespace weft::sim
