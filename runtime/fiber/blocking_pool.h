// The threads that run blocking jobs. They start on demand, and last until the shutdown.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "weft/runtime/fiber/park.h"
#include "weft/runtime/platform/spin.h"

namespace weft::detail {

// Shared with its threads, because one whose job never returns outlives the runtime.
class BlockingPool : public std::enable_shared_from_this<BlockingPool> {
 public:
  explicit BlockingPool(unsigned most_threads) : most_threads_(most_threads) {}

  // `work` does not throw.
  Result<> run(FiberRecord& self, const std::function<void()>& work, Deadline deadline, Site site);

  // Between runs.
  void close();

 private:
  // On its fiber's stack.
  struct Job {
    enum class State : std::uint8_t { queued, running, done };

    const std::function<void()>& work;
    Site site;
    WakeTicket ticket;
    State state = State::queued;
    Job* next = nullptr;
    Job* previous = nullptr;
  };

  struct Thread {
    std::shared_ptr<BlockingPool> pool;  // Until it starts.
    Backend::ThreadId id = 0;
    Job* job = nullptr;
    Thread* next = nullptr;
    Thread* previous = nullptr;
  };

  Result<> submit(Job& job);
  Result<> add_thread();
  void serve(Thread& thread);

  SpinLock lock_;
  unsigned most_threads_;
  bool is_closed_ = false;
  List<Job> queue_;  // Empty while any thread is idle.
  List<Thread> idle_;
  std::vector<std::unique_ptr<Thread>> threads_;
};

Result<> run_blocking(const std::function<void()>& work, Deadline deadline, Site site);

}  // namespace weft::detail
