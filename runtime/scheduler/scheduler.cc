#include "weft/runtime/scheduler/scheduler.h"

#include <algorithm>

#include "weft/runtime/platform/trap.h"

namespace weft::detail {

// A stop or a post may end the run before the call has returned. If the caller is no worker, which
// run() would join, this keeps the scheduler from being destroyed under it.
class Scheduler::OutsideCall {
 public:
  explicit OutsideCall(Scheduler& scheduler) {
    const ThreadState* thread = attached_thread();
    if (thread != nullptr && thread->scheduler == &scheduler) return;
    calls_ = &scheduler.outside_calls_;
    calls_->fetch_add(1);
  }
  OutsideCall(const OutsideCall&) = delete;
  OutsideCall& operator=(const OutsideCall&) = delete;
  ~OutsideCall() {
    if (calls_ != nullptr) calls_->fetch_sub(1, std::memory_order_release);
  }

 private:
  InternalAtomic<unsigned>* calls_ = nullptr;
};

Scheduler::Scheduler(const Settings& settings, Depot& task_records)
    : wind_down_(settings.grace),
      settings_(settings),
      tidier_(settings.stacks.depot(), task_records),
      elastic_(settings.workers == 0) {
  constexpr unsigned kUsualGrowth = 8;
  workers_.reserve(std::max(settings.workers, kUsualGrowth));
  threads_.reserve(workers_.capacity());
  for (; size < std::max(settings.workers, 1U); ++size) {
    workers_.push_back(std::make_unique<Worker>(*this, size));
  }
}

Scheduler::~Scheduler() {
  for (SpinWait wait; outside_calls_.load(std::memory_order_acquire) != 0;) wait.pause();
  delete extension();
}

Result<Scheduler::Ending> Scheduler::run(Until until) {
  if (this_thread().worker != nullptr) trap("a runtime cannot be run from a fiber or an isolate");
  if (running_.exchange(true, std::memory_order_acquire)) trap("this runtime is already running");
  const std::unique_ptr<Scheduler, void (*)(Scheduler*)> end_of_run(this, [](Scheduler* self) {
    self->tidier_.end();
    self->running_.store(false, std::memory_order_release);
  });
  tidier_.begin();
  until_ = until;
  // Work may come from outside just as the workers agree that there is none.
  for (;;) {
    const Result<> ran = run_workers();
    const bool was_stopped = stop_requested_.exchange(false);
    if (!ran) return failure(ran.error());
    if (was_stopped) return Ending::stopped;
    const bool has_ready_tasks = std::ranges::any_of(workers_, &Worker::has_queued_tasks);
    if (!has_ready_tasks && nothing_pending()) {
      if (wind_down_.is_cancelling() || !wind_down_.is_draining()) return Ending::idle;
    } else if (wind_down_.is_cancelling() && wind_down_.is_alarm_due()) {
      return Ending::out_of_grace;
    }
  }
}

Result<> Scheduler::run_workers() {
  sleepers_.reset();
  Result<> started;
  for (unsigned i = 0; started && i < size; ++i) started = worker(i).port().open();
  for (unsigned i = 1; started && i < size; ++i) started = start_thread(worker(i));
  if (started) {
    if (elastic_) can_grow = !stopping_.load();
    worker(0).run();
  } else {
    end_run();
  }
  for (const Backend::ThreadId thread : threads_) backend().join_thread(thread);
  threads_.clear();
  stopping_.store(false);
  return started;
}

void Scheduler::run_without_backend() {
  for (const auto& worker : workers_) worker->run_once_without_backend();
}

Result<> Scheduler::start_thread(Worker& worker) {
  const auto thread =
      backend().start_thread([](void* self) { static_cast<Worker*>(self)->run(); }, &worker);
  if (!thread) return failure(thread.error());
  threads_.push_back(*thread);
  return {};
}

void Scheduler::stop() {
  const OutsideCall call(*this);
  // First, since a run that ends clears `stopping_` and then looks here.
  stop_requested_.store(true);
  end_run();
}

void Scheduler::drain(Deadline deadline) {
  const OutsideCall call(*this);
  wind_down_.drain(deadline);
  wake_all();
}

void Scheduler::end_run() {
  if (elastic_) {
    const Unwatched unwatched;
    can_grow = false;
  }
  stopping_.store(true);
  wake_all();
}

void Scheduler::acknowledge_drain() {
  if (!fibers_know_of_drain_.exchange(true)) {
    heavy_fence();  // Either we find a new fiber, or it sees the drain.
    tell_fibers_of_drain();
  }
  workers_aware_of_drain_.fetch_add(1);
}

void Scheduler::finish(const Worker& last) {
  if (!wind_down_.is_draining() || wind_down_.is_cancelling()) return end_run();
  // What is still parked cannot be woken, so the drain need not wait for its deadline. One that has
  // only just come has woken every worker.
  if (last.has_seen_drain()) drain(Clock::time_point());
}

void Scheduler::sound_alarm() {
  if (wind_down_.is_cancelling()) {
    // The alarm that was due may have been the drain's, which another worker has answered.
    if (wind_down_.is_alarm_due()) end_run();
  } else if (wind_down_.expire()) {
    heavy_fence();  // Either we find a new fiber, or its maker sees the expiry.
    cancel_fibers();
    wake_all();
  }
}

bool Scheduler::nothing_pending() const {
  // Outsiders first: one may post, and then leave.
  return ends_when_idle() && !stopping_.load(std::memory_order_relaxed) &&
         (outsiders_.load() == 0 || wind_down_.is_cancelling()) && jobs_.load() == 0 &&
         (!wind_down_.is_draining() || workers_aware_of_drain_.load() == size) &&
         std::ranges::none_of(workers_, &Worker::expects_work);
}

void Scheduler::remove_outsider() {
  const OutsideCall call(*this);
  if (outsiders_.fetch_sub(1) == 1) wake_any();
}

void Scheduler::wake_any() { is_directed() ? wake_all() : sleepers_.wake_any(); }

void Scheduler::wake_all() {
  for (const auto& worker : workers_) worker->port().wake();
}

unsigned Scheduler::grow_to(unsigned least) {
  while (elastic_ && size < least) add_worker();
  return size;
}

unsigned Scheduler::settle_size(unsigned least) {
  const Unwatched unwatched;
  if (!elastic_) return size;
  grow_to(least);
  elastic_ = can_grow = false;
  return size;
}

void Scheduler::add_worker() {
  const Unwatched unwatched;  // Only a director lets a crew grow.
  Worker& added = *workers_.emplace_back(std::make_unique<Worker>(*this, size));
  if (++size == kMostWorkers) elastic_ = can_grow = false;
  if (Extension* layer = extension()) layer->add_worker(added);
  if (is_running() && !(added.port().open() && start_thread(added))) trap("a worker did not start");
}

void Scheduler::post(StackTask& task) {
  const OutsideCall call(*this);
  if (task.is_pinned()) return worker(task.home).post(task);
  // Worker 0 cannot be busy before a run, and a lone worker must keep its tasks in order.
  if (size == 1 || !is_running()) return worker(0).post(task);
  unassigned_.push(task);
  wake_any();
}

void Scheduler::post(Parcel& parcel, unsigned worker) {
  const OutsideCall call(*this);
  workers_[worker]->post(parcel);
}

bool Scheduler::extend(std::unique_ptr<Extension> extension) {
  Extension* none = nullptr;
  return extension_.compare_exchange(none, extension.get(), std::memory_order_release) &&
         extension.release() != nullptr;
}

}  // namespace weft::detail
