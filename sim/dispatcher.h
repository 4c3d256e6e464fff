// Decides who takes each step, and switches threads to let them.
//
// There is no scheduler thread: whoever reaches a schedule point, or blocks, makes the decision
// and switches straight to the winner.
#pragma once

#include <vector>

#include "weft/runtime/platform/director.h"
#include "weft/sim/actor.h"
#include "weft/sim/simulation.h"
#include "weft/sim/timeline.h"

namespace weft::sim {

// The workers of one runtime.
struct Pool {
  detail::Crew* crew = nullptr;
  unsigned ports = 0;
  unsigned ready_tasks = 0;
  std::vector<SimulatedPort*> free;  // Waiting for an order, the longest first.
};

class Dispatcher final : public detail::Director {
 public:
  explicit Dispatcher(Timeline& timeline) : timeline_(timeline) {}

  // The caller becomes the first thread.
  void begin(const Setup& setup);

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
  // The next decision is to favour others.
  void give_way() { is_giving_way_ = true; }

  std::uint32_t draw(ChoiceKey key, std::uint32_t bound);

  // Threads.
  Thread& start_thread(void (*body)(void*), void* argument);
  void join(Thread& thread);
  void pause();
  void resume(Thread& thread);
  void block();
  void unblock(Thread& thread);

  // Directed workers.
  Pool& enlist(detail::Crew& crew);
  void discharge(Pool& pool);
  void release_task(Thread& thread);
  void ready(detail::Task& task, detail::TaskQueue& queue, Binding binding) override;
  void handed_over(detail::Task& task) override;
  Order await_order(Request request) override;

  [[noreturn]] void fail(FailureKind kind, std::string_view message, Site site = {}) const;

 private:
  static void thread_main(detail::Continuation* self, detail::Continuation* from);

  [[gnu::always_inline]] void switch_to(Thread& next) {
    if (&next == current_) return;
    Thread& previous = *std::exchange(current_, &next);
    detail::set_this_thread(*next.state);
    detail::switch_stack(*previous.state, previous, next);
  }

  Thread& decide();
  std::span<Candidate* const> eligible();
  bool is_overtaken();
  Actor& pick(std::span<Candidate* const> candidates);
  Thread& place(Actor& actor);
  SimulatedPort* choose_worker(Actor& fiber, Pool& pool);
  void record(ChoiceKey key, std::uint64_t value, bool is_preemption);
  void list(Actor& actor);
  void unlist(Actor& actor);
  std::string describe_waits() const;
  [[noreturn]] void fail_in_deadlock() const;

  Timeline& timeline_;
  const Setup* setup_ = nullptr;
  Clock::duration step_cost_{};
  Clock::duration lag_left_{};

  Thread* current_ = nullptr;
  Actor* previous_ = nullptr;  // Who took the last step.
  unsigned streak_ = 0;        // How many in a row.
  bool is_giving_way_ = false;

  std::vector<Candidate*> listed_;
  unsigned bound_tasks_ = 0;  // Listed, and waiting for a worker of their own.
  std::vector<Candidate*> eligible_;
  // Woken threads that only look for timers, I/O and mail, which nobody can observe. They run
  // before the next decision, so that they do not dilute it.
  std::vector<Thread*> chores_;

  Stock<Actor> actors_;
  Stock<Thread> threads_;
  Stock<Pool> pools_;
};

}  // namespace weft::sim
