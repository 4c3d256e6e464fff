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

Scheduler::Scheduler(unsigned workers, bool pins_workers, StackPool& stacks)
    : stacks_(stacks), pins_workers_(pins_workers), elastic_(workers == 0) {
  constexpr unsigned kUsualGrowth = 8;
  workers_.reserve(std::max(workers, kUsualGrowth));
  threads_.reserve(workers_.capacity());
  for (; size < std::max(workers, 1U); ++size) {
    workers_.push_back(std::make_unique<Worker>(*this, size));
  }
}

Scheduler::~Scheduler() {
  for (SpinWait wait; outside_calls_.load(std::memory_order_acquire) != 0;) wait.pause();
  delete extension();
}

Result<Scheduler::Ending> Scheduler::run(Until until, Deadline limit) {
  if (this_thread().worker != nullptr) trap("a runtime cannot be run from a fiber or an isolate");
  if (running_.exchange(true, std::memory_order_acquire)) trap("this runtime is already running");
  until_ = until;
  limit_ = limit;
  ending_ = Ending::stopped;
  sleepers_.reset();

  Result<> started;
  for (unsigned i = 0; started && i < size; ++i) started = worker(i).port().open();
  for (unsigned i = 1; started && i < size; ++i) started = start_thread(worker(i));
  if (started) {
    if (elastic_) can_grow = !stopping_.load();
    worker(0).run();
  } else {
    stop();
  }
  for (const Backend::ThreadId thread : threads_) backend().join_thread(thread);
  threads_.clear();

  stopping_.store(false, std::memory_order_relaxed);
  running_.store(false, std::memory_order_release);
  if (!started) return failure(started.error());
  return ending_;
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
  if (elastic_) can_grow = false;
  // Relaxed would do for the flag, since a wake orders it; this way it needs no such argument.
  stopping_.store(true);
  for (const auto& worker : workers_) worker->port().wake();
}

void Scheduler::finish() {
  ending_ = Ending::idle;
  stop();
}

bool Scheduler::nothing_pending() const {
  return ends_when_idle() && !stopping_.load(std::memory_order_relaxed) &&
         std::ranges::none_of(workers_, [](const auto& worker) { return worker->expects_work(); });
}

unsigned Scheduler::grow_to(unsigned least) {
  while (elastic_ && size < least) add_worker();
  return size;
}

unsigned Scheduler::settle_size(unsigned least) {
  if (!elastic_) return size;
  grow_to(least);
  elastic_ = can_grow = false;
  return size;
}

void Scheduler::add_worker() {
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
  if (hooks.director == nullptr) return sleepers_.wake_any();
  for (const auto& each : workers_) each->port().wake();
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
