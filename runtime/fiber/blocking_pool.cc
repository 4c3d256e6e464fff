#include "weft/runtime/fiber/blocking_pool.h"

#include <mutex>

#include "weft/runtime/fiber/fiber_scheduler.h"

namespace weft::detail {

Result<> BlockingPool::run(FiberRecord& self, const std::function<void()>& work, Deadline deadline,
                           Site site) {
  Job job{work, site, self.next_wake()};
  if (Result<> submitted = submit(job); !submitted) return submitted;
  const WaitReason reason = WaitReason::plain("for a blocking job", site);
  const Wakeup wakeup = park(self, reason, Cancellable::yes, deadline);
  if (wakeup == Wakeup::signalled) return {};

  const WakeTicket ticket = self.next_wake();
  {
    const std::lock_guard lock(lock_);
    if (job.state == Job::State::done) return {};
    if (job.state == Job::State::queued) return queue_.remove(job), interrupted(wakeup);
    job.ticket = ticket;
  }
  park(self, reason, Cancellable::no);
  return {};
}

Result<> BlockingPool::submit(Job& job) {
  std::unique_lock lock(lock_);
  if (idle_.empty() && threads_.size() < most_threads_) {
    // With some threads, the job can wait for one of them.
    if (Result<> added = add_thread(); !added && threads_.empty()) return added;
  }
  Thread* thread = idle_.pop_front();
  if (thread == nullptr) return queue_.push_back(job), Result<>();
  job.state = Job::State::running;
  thread->job = &job;
  lock.unlock();
  backend().resume_thread(thread->id);
  return {};
}

Result<> BlockingPool::add_thread() {
  Thread& thread = *threads_.emplace_back(std::make_unique<Thread>(shared_from_this()));
  const auto started = backend().start_thread(
      [](void* argument) {
        auto& self = *static_cast<Thread*>(argument);
        std::exchange(self.pool, nullptr)->serve(self);
      },
      &thread);
  if (!started) return threads_.pop_back(), failure(started.error());
  thread.id = *started;
  idle_.push_front(thread);
  return {};
}

void BlockingPool::serve(Thread& thread) {
  // An idle thread is resumed once: with a job, or with none to make it leave.
  for (backend().pause_thread(); thread.job != nullptr;) {
    Job& job = *thread.job;
    step(Action::begin_job, nullptr, job.site);
    job.work();
    step(Action::end_job, nullptr, job.site);

    std::unique_lock lock(lock_);
    job.state = Job::State::done;
    const WakeTicket fiber = job.ticket;
    if (is_closed_) return;
    thread.job = queue_.pop_front();
    const bool is_idle = thread.job == nullptr;
    if (is_idle) {
      idle_.push_front(thread);
    } else {
      thread.job->state = Job::State::running;
    }
    lock.unlock();
    wake(fiber);
    if (is_idle) backend().pause_thread();
  }
}

void BlockingPool::close() {
  std::unique_lock lock(lock_);
  is_closed_ = true;
  for (const auto& thread : threads_) {
    if (thread->job != nullptr) backend().detach_thread(thread->id);
  }
  lock.unlock();
  while (const Thread* thread = idle_.pop_front()) {
    backend().resume_thread(thread->id);
    backend().join_thread(thread->id);
  }
}

Result<> run_blocking(const std::function<void()>& work, Deadline deadline, Site site) {
  step(Action::offload, nullptr, site);
  FiberRecord& self = blocking_fiber(site);
  if (self.is_cancelled()) return refuse_cancelled();
  FiberScheduler& scheduler = FiberScheduler::of(*attached_thread());
  scheduler.add_job();
  const std::unique_ptr<Scheduler, void (*)(Scheduler*)> job(
      &scheduler, [](Scheduler* counted_by) { counted_by->remove_job(); });
  return scheduler.blocking_pool().run(self, work, deadline, site);
}

}  // namespace weft::detail
