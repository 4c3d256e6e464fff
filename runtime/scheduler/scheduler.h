// A runtime's workers: starting and stopping them, and getting tasks to them.
#pragma once

#include <memory>
#include <vector>

#include "weft/runtime/execution/stack.h"
#include "weft/runtime/scheduler/worker.h"

namespace weft::detail {

inline constexpr unsigned kMostWorkers = 1024;
// What a director's open-ended number of workers becomes when the program asks for it.
inline constexpr unsigned kWorkersOnceAsked = 4;

// A higher layer's state for each worker.
class Extension {
 public:
  virtual ~Extension() = default;
  // Only under a director, before the worker starts.
  virtual void add_worker(Worker& worker) = 0;
  // Between runs: ends what it has, during the next one. Returns false if it has nothing.
  virtual bool close() = 0;
};

class Scheduler : public Crew {
 public:
  enum class Until : std::uint8_t { idle, stopped };
  enum class Ending : std::uint8_t { idle, stopped };

  // With 0 workers it starts with one, and the director adds more.
  Scheduler(unsigned workers, bool pins_workers, StackPool& stacks);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  // Makes the caller worker 0 and runs the others on threads of their own, until the end. It stops
  // at `limit` at the latest, provided that something is running then.
  [[nodiscard]] Result<Ending> run(Until until, Deadline limit = {});

  // When run() has failed: lets what is ready run on this thread, with no I/O and no sleeping, so
  // that fibers and isolates can still be destroyed.
  void run_without_backend();

  // Ends the present run, or else the next. Safe from any thread and from a signal handler.
  void stop();

  // Adds workers up to `least`, if their number is still open. Returns that number.
  unsigned grow_to(unsigned least);
  // Fixes the number of workers if it is still open: at `least`, unless there are more already.
  unsigned settle_size(unsigned least);
  Worker& worker(unsigned index) const { return *workers_[index]; }
  StackPool& stacks() const { return stacks_; }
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

  // There is at most one, set once. Any thread may read it.
  Extension* extension() const { return extension_.load(std::memory_order_acquire); }
  [[nodiscard]] bool extend(std::unique_ptr<Extension> extension);

 protected:
  ~Scheduler();

 private:
  friend class Idler;
  friend class Worker;
  class OutsideCall;

  void add_worker() override;
  Result<> start_thread(Worker& worker);
  void post(StackTask& task);
  bool ends_when_idle() const { return until_ == Until::idle; }
  bool nothing_pending() const;
  void finish();
  void stop_if_overdue() {
    if (!limit_.is_never() && Clock::now() >= limit_.time()) [[unlikely]] {
      stop();
    }
  }

  // Read at every switch.
  InternalAtomic<bool> stopping_;
  StackPool& stacks_;
  Deadline limit_;
  Until until_ = Until::idle;
  Ending ending_ = Ending::stopped;
  bool pins_workers_;
  bool elastic_;
  InternalAtomic<bool> running_;
  InternalAtomic<Extension*> extension_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Backend::ThreadId> threads_;
  Inbox<Task> unassigned_;  // From outside threads, for whichever worker looks first.
  Sleepers sleepers_;
  InternalAtomic<unsigned> outside_calls_;
};

}  // namespace weft::detail
