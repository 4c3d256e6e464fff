// A runtime's workers: starting and stopping them, and getting tasks to them.
#pragma once

#include <memory>
#include <vector>

#include "weft/runtime/execution/stack.h"
#include "weft/runtime/scheduler/task_info.h"
#include "weft/runtime/scheduler/tidier.h"
#include "weft/runtime/scheduler/wind_down.h"
#include "weft/runtime/scheduler/worker.h"

namespace weft::detail {

inline constexpr unsigned kMostWorkers = 1024;
// What a director's open-ended number of workers becomes when the program asks for it.
inline constexpr unsigned kWorkersOnceAsked = 4;

// A higher layer's tasks on each worker.
class Extension {
 public:
  virtual ~Extension() = default;
  // Only under a director, before the worker starts.
  virtual void add_worker(Worker& worker) = 0;
  // Between runs: ends what it has, during the next one. Returns false if it has nothing.
  virtual bool close() = 0;
  // On that worker: tells what it has there of the drain.
  virtual void drain_on(unsigned worker) = 0;
  // Whether it may start I/O even during a drain.
  virtual bool is_cleaning_up(const Activation& running) const = 0;
  // On that worker: ends what it has there.
  virtual void close_on(unsigned worker) = 0;
  // On that worker, or between runs.
  virtual void list_tasks(unsigned worker, std::vector<TaskInfo>& tasks) const = 0;
  // While nothing runs: one line for each of its tasks that is stuck.
  virtual std::string describe_waits() const = 0;
  // Safe in a signal handler.
  virtual Label label(const Activation& running) const = 0;
};

class Scheduler : public Crew {
 public:
  enum class Until : std::uint8_t { idle, stopped };
  enum class Ending : std::uint8_t { idle, stopped, out_of_grace };

  struct Settings {
    unsigned workers;  // With 0 it starts with one, and the director adds more.
    bool pins_workers;
    StackPool& stacks;
    Clock::duration grace;
    Clock::duration longest_slice;
  };

  Scheduler(const Settings& settings, Depot& task_records);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  // Makes the caller worker 0 and runs the others on threads of their own, until the end.
  [[nodiscard]] Result<Ending> run(Until until);

  // When run() has failed: lets what is ready run on this thread, with no I/O and no sleeping, so
  // that fibers and isolates can still be destroyed.
  void run_without_backend();

  // These two are safe from any thread and from a signal handler. Between runs, they apply to the
  // next one.
  void stop();
  void drain(Deadline deadline);

  const WindDown& wind_down() const { return wind_down_; }
  // On a worker, outside any section: moves on, if the drain or the grace is over.
  [[gnu::always_inline]] void check_alarm() {
    if (wind_down_.is_alarm_due()) [[unlikely]] {
      sound_alarm();
    }
  }

  // Adds workers up to `least`, if their number is still open. Returns that number.
  unsigned grow_to(unsigned least);
  // Whether there is such a worker, after adding it if their number is still open.
  bool provide_worker(unsigned index) { return index < kMostWorkers && index < grow_to(index + 1); }
  // Fixes the number of workers if it is still open: at `least`, unless there are more already.
  unsigned settle_size(unsigned least);
  Worker& worker(unsigned index) const { return *workers_[index]; }
  StackPool& stacks() const { return settings_.stacks; }
  bool is_running() const { return running_.load(std::memory_order_relaxed); }

  // Queues a ready task, from any thread, inside that thread's gate. It goes to the caller's own
  // worker if it may, where whatever woke it is still in the cache.
  [[gnu::always_inline]] void schedule(ThreadState& inside, StackTask& task) {
    if (inside.scheduler == this && (!task.is_pinned() || task.home == inside.worker->index()))
        [[likely]] {
      return inside.worker->push(task);
    }
    post(task);
  }
  void post(Parcel& parcel, unsigned worker);

  // Each of these keeps a run from going idle: a job that a fiber waits for, and an outside thread
  // that may yet bring work. The latter stops counting once everything has been cancelled.
  void add_job() { jobs_.fetch_add(1); }
  void remove_job() { jobs_.fetch_sub(1); }  // By its fiber, so a worker is up.
  void add_outsider() { outsiders_.fetch_add(1); }
  void remove_outsider();

  // There is at most one, set once. Any thread may read it.
  Extension* extension() const { return extension_.load(std::memory_order_acquire); }
  [[nodiscard]] bool extend(std::unique_ptr<Extension> extension);

 protected:
  ~Scheduler();

  // Between runs. Returns false if it has been done.
  bool begin_closing() { return wind_down_.close(); }

 private:
  friend class Idler;
  friend class Worker;
  class OutsideCall;

  // On a worker, while others run.
  virtual void cancel_fibers() = 0;
  virtual void tell_fibers_of_drain() = 0;

  Result<> run_workers();
  void add_worker() override;
  Result<> start_thread(Worker& worker);
  void post(StackTask& task);
  void wake_any();
  void wake_all();
  bool ends_when_idle() const { return until_ == Until::idle || wind_down_.is_draining(); }
  bool nothing_pending() const;
  void acknowledge_drain();
  void finish(const Worker& last);
  void end_run();
  void sound_alarm();

  // Read at every switch.
  InternalAtomic<bool> stopping_;
  WindDown wind_down_;
  Settings settings_;
  Tidier tidier_;
  Until until_ = Until::idle;
  bool elastic_;
  InternalAtomic<bool> running_;
  InternalAtomic<bool> stop_requested_;
  InternalAtomic<Extension*> extension_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Backend::ThreadId> threads_;
  Inbox<Task> unassigned_;  // From outside threads, for whichever worker looks first.
  Sleepers sleepers_;
  InternalAtomic<unsigned> outside_calls_;
  InternalAtomic<unsigned> jobs_;
  InternalAtomic<unsigned> outsiders_;
  InternalAtomic<bool> fibers_know_of_drain_;
  InternalAtomic<unsigned> workers_aware_of_drain_;
};

}  // namespace weft::detail
