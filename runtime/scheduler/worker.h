// One thread's loop: posted work, I/O, timers, isolates, fibers, and idling when there is none.
#pragma once

#include <memory>

#include "weft/runtime/platform/backend.h"
#include "weft/runtime/platform/director.h"
#include "weft/runtime/platform/pulse.h"
#include "weft/runtime/scheduler/counters.h"
#include "weft/runtime/scheduler/inbox.h"
#include "weft/runtime/scheduler/pace.h"
#include "weft/runtime/scheduler/run_queue.h"
#include "weft/runtime/scheduler/sleepers.h"
#include "weft/runtime/scheduler/timer_queue.h"

namespace weft::detail {

// Only its own thread calls it, unless stated.
class Worker final {
 public:
  Worker(Scheduler& scheduler, unsigned index);

  // Recycled, since a simulated run makes several and aligned allocation is slow.
  static void* operator new(std::size_t size);
  static void operator delete(void* memory);

  [[gnu::always_inline]] unsigned index() const { return pulse_.worker; }
  Port& port() const { return *port_; }

  // Returns when the scheduler stops.
  void run();
  void run_once_without_backend();
  [[gnu::always_inline]] bool is_stopping() const {
    return stopping_.load(std::memory_order_relaxed);
  }

  const InternalAtomic<bool>& stopping() const { return stopping_; }

  // Fibers. These are called inside the thread's gate.

  [[gnu::always_inline]] void push(StackTask& task) {
    fibers_.push_back(task);
    offer(task);
  }
  // For the running fiber, which then switches straight to another.
  [[gnu::always_inline]] void push_front(StackTask& task) {
    pulse_.slices.add();
    fibers_.push_front(task);
    offer(task);
  }

  // Whether a fiber that yields may simply carry on.
  [[gnu::always_inline]] bool has_nothing_else() {
    if (!fibers_.empty() || pulse_.slices.read() + 1 >= last_slice_ || is_stopping()) return false;
    pulse_.slices.add();
    return true;
  }

  // Where the running fiber switches to when it stops: straight to the next one, or to the loop.
  [[gnu::always_inline]] Continuation& successor(ThreadState& thread) {
    if (pulse_.slices.add() >= last_slice_ || fibers_.empty() || is_stopping()) [[unlikely]] {
      return to_loop(thread);
    }
    StackTask& next = fibers_.pop_front();
    thread.fiber = &next;
    return next.continuation;
  }

  // Runs on the loop's stack, outside the gate. It may return a task, which then resumes at once.
  using Errand = StackTask* (*)(void* argument);

  // Where to switch to, to have `errand` run as soon as the fiber has left its stack.
  Continuation& to_loop_with(ThreadState& thread, Errand errand, void* argument) {
    pulse_.slices.add();
    errand_ = errand;
    errand_argument_ = argument;
    return to_loop(thread);
  }

  // Isolates.

  [[gnu::always_inline]] void push(Task& task, Lane& lane) {
    lane.push_back(task);
    if (!lane.listed) [[unlikely]] {
      list(task, lane);
    }
  }
  void keep_free_for_isolates() { hosts_isolates_ = true; }

  // Timers. These are called inside the caller's gate, and any worker may cancel.

  void arm(ThreadState& inside, Timer& timer, Clock::time_point deadline) {
    const Hold hold(inside, timers_bias_);
    timers_.arm(timer, deadline);
    may_have_timers_ = true;
  }
  void cancel(ThreadState& inside, Timer& timer) {
    const Hold hold(inside, timers_bias_);
    timers_.cancel(timer);
  }

  // I/O. Completions are called from the loop.

  void submit(Operation& operation) {
    operations_.push_back(operation);
    operation_count_.add();
    port_->submit(operation);
  }
  // It completes all the same, and may have succeeded.
  void cancel(Operation& operation) {
    if (!std::exchange(operation.is_withdrawn, true)) port_->cancel(operation);
  }

  // From any thread. What one thread posts arrives in order.

  void post(StackTask& task);
  void post(Parcel& parcel);
  // Takes what has been posted now, and not at the next tick.
  void open_parcels();

  // While the worker sleeps, or between runs: whether anything could yet give it work.
  bool expects_work() const;

  // Between runs.
  bool has_queued_tasks() const { return !fibers_.empty() || !lanes_.empty(); }

  // Any thread may call these two.
  WorkerCounters counters() const;
  void count_refusal(Error cause);
  void count_crash() { crashes_.add(); }
  void count_restart() { restarts_.add(); }
  bool has_seen_drain() const { return has_seen_drain_; }

  // Statistics that only add up over all workers.
  std::uint64_t fibers_started = 0;
  std::uint64_t fibers_ended = 0;

  std::uint64_t select_seed = 0;

 private:
  friend class Idler;

  [[gnu::always_inline]] Continuation& to_loop(ThreadState& thread) {
    thread.fiber = nullptr;
    return loop_;
  }

  // Lets an idle worker, or the director, know of a task that has been queued.
  [[gnu::always_inline]] void offer(StackTask& task) {
    light_fence();  // Either we see the watch end, or the watcher sees this task.
    if (is_directed() || sleepers_.want_watcher()) [[unlikely]] {
      announce(task);
    }
  }
  void announce(StackTask& task);
  void list(Task& task, Lane& lane);
  void wake_for_mail();
  bool has_mail() const;

  void take_thread();
  void leave_thread();
  void take_mail();
  void poll();
  void fire_timers();
  [[gnu::always_inline]] Deadline next_deadline() {
    return may_have_timers_ ? look_at_timers() : Deadline();
  }
  Deadline look_at_timers();
  Deadline or_alarm(Deadline deadline) const;
  void follow_wind_down();
  bool has_ready_tasks();
  bool has_fibers_to_spare();
  void run_tick();
  void run_lanes();
  void run_fibers(StackTask& first, unsigned slices);
  void run_at_pace(StackTask& first);
  void run_stolen(TaskQueue& loot);
  void follow(Director& director);

  // What a switch between fibers touches comes first.
  RunQueue fibers_;
  std::uint64_t last_slice_ = 0;  // Of this tick.
  Pulse pulse_;
  const InternalAtomic<bool>& stopping_;
  Sleepers& sleepers_;
  Continuation loop_;
  Errand errand_ = nullptr;
  void* errand_argument_ = nullptr;

  Scheduler& scheduler_;
  ThreadState* thread_ = nullptr;
  std::unique_ptr<Port> port_;
  Pace pace_;
  Lanes lanes_;
  std::uint64_t lane_round_ = 0;
  List<Operation, &Operation::next_in_flight, &Operation::previous_in_flight> operations_;
  Counter operation_count_;
  Counter steals_;
  Counter crashes_;
  Counter restarts_;
  std::atomic<std::uint64_t> refused_mailbox_full_ = 0;
  std::atomic<std::uint64_t> refused_pool_exhausted_ = 0;
  std::atomic<std::uint64_t> refused_stale_handle_ = 0;
  bool has_seen_drain_ = false;
  bool has_seen_expiry_ = false;
  bool may_have_timers_ = false;
  bool hosts_isolates_ = false;
  bool is_polling_ = false;

  // Other threads write these.
  alignas(64) Inbox<Task> woken_;
  Inbox<Parcel> parcels_;
  Sleeper sleeper_;
  InternalAtomic<Gate*> gate_;  // For thieves. Null between runs.

  alignas(64) Bias timers_bias_;
  TimerQueue timers_;
};

}  // namespace weft::detail
