// Decides who takes each step, and switches threads to let them.
//
// There is no scheduler thread: whoever reaches a schedule point, or blocks, makes the decision
// and switches straight to the winner.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "weft/runtime/platform/director.h"
#include "weft/sim/actor.h"
#include "weft/sim/memory.h"
#include "weft/sim/race_watch.h"
#include "weft/sim/simulation.h"
#include "weft/sim/timeline.h"

namespace weft::sim {

class Dispatcher final : public detail::Director {
 public:
  Dispatcher(Timeline& timeline, Memory& memory) : timeline_(timeline), memory_(memory) {}

  // The caller becomes the first thread.
  void begin(const Setup& setup, Team& first);
  // Threads that have not exited by then never will.
  void end();

  Thread& current() const { return *current_; }
  // The fiber or isolate whose code is running, or else the thread.
  Actor& acting() const {
    const detail::ThreadState& state = *current_->state;
    const detail::Task* task = state.activation != nullptr ? state.activation->task : state.fiber;
    return task != nullptr ? actors_[task->tag] : *current_->self;
  }
  Actor& add_actor();
  // For anything else that the running code creates.
  std::uint64_t next_id() const;

  // Returns when the calling thread is to take its step.
  [[gnu::always_inline]] void schedule_point() {
    if (!current_->running->is_listed) [[unlikely]] {
      list(*current_->running);
    }
    switch_to(decide());
  }
  // Whether the chooser wants to know each task's next move.
  bool is_watched() const { return attention_ != Attention::none; }
  // The calling thread has made its move.
  [[gnu::always_inline]] void show_move(Outcome outcome) { show_move(*current_->running, outcome); }
  // The calling thread passes through the kernel, or through the runtime where that is not watched.
  void synchronise() { memory_.synchronise(current_->number); }
  // The same for I/O, which is the only way through the kernel that TSan is to count.
  void pass_through_kernel() {
    synchronise();
    detail::happens_after(&timeline_);
    detail::happens_before(&timeline_);
  }
  // The next decision is to favour others.
  void give_way() { is_giving_way_ = true; }

  std::uint32_t draw(ChoiceKey key, std::uint32_t bound);

  std::optional<Fault> strike(ChoiceKey key, Faults possible);

  // Teams.
  void enrol(Team& team, std::uint64_t id);
  // The one that a new thread or port is for.
  Team& hiring_team() const { return is_hiring_ ? *team_ : *current_->team; }
  // None of its threads goes past a schedule point until it is released.
  void halt(Team& team);
  void release(Team& team);
  // The same, for good.
  void bury(Team& team);

  // Threads.
  Thread& start_thread(void (*body)(void*), void* argument, Team& team);
  void join(Thread& thread);
  void pause();
  void resume(Thread& thread);
  void block();
  void unblock(Thread& thread);

  // Directed workers.
  Pool& enlist(detail::Crew& crew);
  static void discharge(Pool& pool);
  void release_task(Thread& thread);
  void ready(detail::Task& task, detail::TaskQueue& queue, Binding binding) override;
  void handed_over(detail::Task& task) override;
  Order await_order(Request request) override;

  // One line for each parked fiber.
  std::string describe_waits() const;
  [[noreturn]] void fail(FailureKind kind, std::string_view message, Site site = {}) const;

  struct Invariant {
    const std::function<void()>* check;
    const Team* owner;
  };
  std::vector<Invariant> invariants;
  void check_invariants();

 private:
  [[gnu::always_inline]] void show_move(Actor& actor, Outcome outcome) {
    if (attention_ >= Attention::outcomes) report_move(actor, outcome);
    actor.next = {};
  }
  void report_move(Actor& actor, Outcome outcome);
  void run_due();

  static void thread_main(detail::Continuation* self, detail::Continuation* from);
  // Returns the next to run.
  Thread& end_thread();

  [[gnu::always_inline]] void switch_to(Thread& next) {
    if (&next == current_) return;
    Thread& previous = *std::exchange(current_, &next);
    detail::set_this_thread(*next.state);
    race_watch::depart(previous, next);
    const unsigned depth = detail::swap_unwatched_depth(0);
    detail::switch_stack(*previous.state, previous, next, detail::Ordering::unordered);
    detail::swap_unwatched_depth(depth);
    race_watch::arrive();
  }

  Thread& decide();
  Thread& begin_step(std::span<Candidate* const> candidates);
  std::span<Candidate* const> eligible();
  bool is_overtaken();
  Actor& pick(std::span<Candidate* const> candidates);
  Thread& place(Actor& actor);
  SimulatedPort* choose_worker(Actor& fiber, Pool& pool);
  void record(ChoiceKey key, std::uint64_t value, bool is_preemption);
  void list(Actor& actor);
  static void unlist(Actor& actor);
  void queue(Team& team);
  void consider_other_teams();
  void turn_to_next_team();
  [[noreturn]] void fail_in_deadlock() const;

  Timeline& timeline_;
  Memory& memory_;

  Attention attention_ = Attention::none;
  const Setup* setup_ = nullptr;
  Clock::duration step_cost_{};
  Clock::duration lag_left_{};

  Thread* current_ = nullptr;
  unsigned streak_ = 0;  // How many steps in a row one actor has taken.
  bool is_giving_way_ = false;
  std::optional<bool> spreads_;  // Whether this run gives fibers as many workers as it can.

  Team* team_ = nullptr;      // Whose turn it is.
  unsigned team_streak_ = 0;  // How many steps it has taken while others waited.
  bool is_hiring_ = false;
  std::deque<Team*> waiting_teams_;  // They may have work.
  std::vector<Team*> teams_;

  std::vector<Candidate*> eligible_;
  // Woken threads that only look for timers, I/O and mail, which nobody can observe. They run
  // before the next decision, so that they do not dilute it.
  std::vector<Thread*> chores_;

  Stock<Actor> actors_;
  Stock<Thread> threads_;
  Stock<Pool> pools_;
};

}  // namespace weft::sim
