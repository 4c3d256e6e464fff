#include "weft/runtime/scheduler/worker.h"

#include "weft/runtime/memory/recycled.h"
#include "weft/runtime/platform/signals.h"
#include "weft/runtime/scheduler/idler.h"
#include "weft/runtime/scheduler/scheduler.h"

namespace weft::detail {
namespace {

using Workers = Recycled<&ThreadCaches::workers, sizeof(Worker), alignof(Worker), kMostWorkers>;

}  // namespace

void* Worker::operator new(std::size_t /*size*/) {
  void* memory = Workers::take(*this_thread().caches);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void Worker::operator delete(void* memory) { Workers::give_back(*this_thread().caches, memory); }

Worker::Worker(Scheduler& scheduler, unsigned index)
    : pulse_{.worker = index, .longest_slice = scheduler.settings_.longest_slice},
      stopping_(scheduler.stopping_),
      sleepers_(scheduler.sleepers_),
      scheduler_(scheduler),
      port_(backend().make_port(scheduler)) {
  sleeper_.port = port_.get();
}

void Worker::take_thread() {
  ThreadState& thread = this_thread();
  thread_ = &thread;
  thread.worker = this;
  thread.crew = thread.scheduler = &scheduler_;
  ensure_signal_stack();
  // Release: a thief that sees the gate sees the queue as the last run left it.
  gate_.store(thread.gate, std::memory_order_release);
}

void Worker::leave_thread() {
  gate_.store(nullptr, std::memory_order_relaxed);
  thread_->worker = nullptr;
  thread_->crew = thread_->scheduler = nullptr;
  thread_->shard = nullptr;
}

void Worker::run() {
  take_thread();
  Context* callers_context = std::exchange(thread_->context, nullptr);
  port_->enter(scheduler_.settings_.pins_workers ? std::optional(index()) : std::nullopt, pulse_);
  Idler idler(*this);
  if (scheduler_.wind_down_.has_begun()) follow_wind_down();
  while (!is_stopping()) {
    pulse_.ticks.add();
    poll();
    if (is_directed()) {
      follow(*hooks.director);
    } else if (const bool has_more_to_tidy = scheduler_.tidier_.tidy(); has_ready_tasks()) {
      idler.stop_idling();
      run_tick();
    } else if (!has_more_to_tidy) {
      idler.idle();
    }
    if (scheduler_.wind_down_.has_begun()) [[unlikely]] {
      follow_wind_down();
    }
  }
  port_->leave();
  thread_->context = callers_context;
  leave_thread();
}

void Worker::follow_wind_down() {
  if (scheduler_.wind_down_.is_draining() && !std::exchange(has_seen_drain_, true)) {
    if (Extension* extension = scheduler_.extension()) extension->drain_on(index());
    scheduler_.acknowledge_drain();
  }
  scheduler_.check_alarm();
  if (!scheduler_.wind_down_.has_expired() || std::exchange(has_seen_expiry_, true)) return;
  for (Operation* each = operations_.front(); each != nullptr; each = each->next_in_flight) {
    cancel(*each);
  }
  if (Extension* extension = scheduler_.extension()) extension->close_on(index());
}

Deadline Worker::or_alarm(Deadline deadline) const {
  return std::min(deadline.time(), scheduler_.wind_down_.alarm().time());
}

void Worker::run_once_without_backend() {
  // Enough for a million fibers to end, and a bound on those that will not.
  constexpr int kMostTicks = 10'000;
  take_thread();
  take_mail();
  for (int tick = 0; tick < kMostTicks && has_ready_tasks(); ++tick) {
    pace_ = {};
    run_tick();
  }
  leave_thread();
}

[[gnu::always_inline]] inline void Worker::take_mail() {
  for (Inbox<Task>* inbox : {&woken_, &scheduler_.unassigned_}) {
    if (inbox->empty()) [[likely]] {
      continue;
    }
    const Section section(*thread_);
    for (Task* task = inbox->take_in_order(); task != nullptr;) {
      push(static_cast<StackTask&>(*std::exchange(task, task->next)));
    }
  }
  if (!parcels_.empty()) open_parcels();
}

void Worker::poll() {
  is_polling_ = true;
  take_mail();
  if (!operations_.empty()) {
    List<Operation> completed = port_->reap();
    while (Operation* operation = completed.pop_front()) {
      operations_.remove(*operation);
      operation_count_.add(-1);
      operation->on_complete(*operation);
    }
  }
  if (!next_deadline().is_never()) fire_timers();
  is_polling_ = false;
}

void Worker::open_parcels() {
  parcels_.drain([](Parcel& parcel) { parcel.open(parcel); });
}

Deadline Worker::look_at_timers() {
  const Section section(*thread_);
  const Hold hold(*thread_, timers_bias_);
  may_have_timers_ = !timers_.empty();
  return timers_.next_deadline();
}

void Worker::fire_timers() {
  const Clock::time_point now = Clock::now();
  for (;;) {
    Callback callback{};
    {
      const Section section(*thread_);
      const Hold hold(*thread_, timers_bias_);
      const Timer* timer = timers_.take_due(now);
      if (timer == nullptr) return;
      callback = timer->callback;
    }
    callback();
  }
}

bool Worker::has_ready_tasks() {
  const Section section(*thread_);
  return has_queued_tasks();
}

bool Worker::has_fibers_to_spare() {
  if (fibers_.load().stealable == 0) return false;
  const Section section(*thread_);
  return &fibers_.front() != &fibers_.back() || !lanes_.empty();
}

bool Worker::has_mail() const {
  return !woken_.empty() || !parcels_.empty() || !scheduler_.unassigned_.empty();
}

// Types that write to each other go on within the tick, for as long as they have turns.
void Worker::run_lanes() {
  ++lane_round_;
  Lanes spent;
  while (Lane* lane = lanes_.pop_front()) {
    if (std::exchange(lane->round, lane_round_) != lane_round_)
      lane->turns_left = lane->turns_per_tick;
    lane->turns_left = lane->run(*lane, lane->turns_left);
    lane->listed = !lane->empty();
    if (lane->listed) spent.push_back(*lane);
  }
  lanes_ = spent;
}

void Worker::run_tick() {
  if (sleepers_.want_watcher() && has_fibers_to_spare()) sleepers_.recruit_watcher();
  if (!lanes_.empty()) run_lanes();

  const Section section(*thread_);
  if (fibers_.empty() || is_stopping()) return;

  run_at_pace(fibers_.pop_front());
}

[[gnu::always_inline]] inline void Worker::run_fibers(StackTask& first, unsigned slices) {
  last_slice_ = pulse_.slices.read() + slices;
  for (StackTask* task = &first; task != nullptr;) {
    thread_->fiber = task;
    switch_stack(*thread_, loop_, task->continuation);
    if (errand_ == nullptr) return;
    thread_->gate->leave();
    task = std::exchange(errand_, nullptr)(errand_argument_);
    thread_->gate->enter();
  }
}

[[gnu::always_inline]] inline void Worker::run_at_pace(StackTask& first) {
  run_fibers(first, pace_.begin_tick());
  pace_.end_tick(pulse_.slices.read() >= last_slice_);
}

// The first runs without being queued, or two idle workers could steal it to and fro for ever.
void Worker::run_stolen(TaskQueue& loot) {
  Task* first = is_stopping() ? nullptr : &loot.pop_front();
  steals_.add(first != nullptr ? 1 : 0);
  for (; !loot.empty(); steals_.add()) push(static_cast<StackTask&>(loot.pop_front()));
  if (first != nullptr) run_at_pace(static_cast<StackTask&>(*first));
}

[[gnu::always_inline]] inline void Worker::follow(Director& director) {
  const Deadline deadline = next_deadline();
  const bool waits = !deadline.is_never() || !operations_.empty();
  Director::Request request{or_alarm(deadline), waits || hosts_isolates_,
                            !waits && scheduler_.ends_when_idle()};
  Director::Order order = director.await_order(request);
  if (order.is_last) {
    const Unwatched unwatched;  // The others are waiting for orders.
    if (scheduler_.nothing_pending()) return scheduler_.finish(*this);
    request.tell_if_last = false;
    order = director.await_order(request);
  }
  if (order.task == nullptr) return;

  if (order.binding == Director::Binding::isolate) {
    auto& lane = static_cast<Lane&>(*order.queue);
    Lane::remove(*order.task);
    lane.push_front(*order.task);
    lane.run(lane, 1);
    return;
  }
  // Directed workers share one gate, so any queue is ours to take from.
  const Section section(*thread_);
  auto& task = static_cast<StackTask&>(*order.task);
  {
    const Unwatched unwatched;
    static_cast<RunQueue*>(order.queue)->remove(task);
  }
  if (order.queue != &fibers_) steals_.add();
  run_fibers(task, 1);
}

void Worker::announce(StackTask& task) {
  if (is_directed()) {
    using enum Director::Binding;
    return hooks.director->ready(task, fibers_, task.is_pinned() ? pinned_fiber : fiber);
  }
  // What the loop itself queues it will probably run next: run_tick() looks.
  if (!task.is_pinned() && !is_polling_) sleepers_.recruit_watcher();
}

void Worker::list(Task& task, Lane& lane) {
  // A directed lane is never listed, so each of its tasks comes here.
  if (is_directed()) {
    return hooks.director->ready(task, lane, Director::Binding::isolate);
  }
  lane.listed = true;
  lanes_.push_back(lane);
}

void Worker::post(StackTask& task) {
  woken_.push(task);
  wake_for_mail();
}

void Worker::post(Parcel& parcel) {
  parcels_.push(parcel);
  wake_for_mail();
}

void Worker::wake_for_mail() {
  if (is_directed()) return port_->wake();
  sleepers_.wake_if_asleep(sleeper_);
}

bool Worker::expects_work() const { return !operations_.empty() || !timers_.empty() || has_mail(); }

WorkerCounters Worker::counters() const {
  return {.switches = pulse_.slices.read(),
          .steals = steals_.read(),
          .queue_depth = fibers_.load().queued,
          .io_in_flight = operation_count_.read(),
          .crashes = crashes_.read(),
          .restarts = restarts_.read(),
          .refused_mailbox_full = refused_mailbox_full_,
          .refused_pool_exhausted = refused_pool_exhausted_,
          .refused_stale_handle = refused_stale_handle_};
}

void Worker::count_refusal(Error cause) {
  if (cause == Error::mailbox_full) ++refused_mailbox_full_;
  if (cause == Error::pool_exhausted) ++refused_pool_exhausted_;
  if (cause == Error::stale_handle) ++refused_stale_handle_;
}

}  // namespace weft::detail
