// A scheduler for one thread, built on Executions alone: tasks take turns in the order in which
// they become ready.
#pragma once

#include <deque>
#include <map>

#include "weft/runtime/execution.h"

namespace round_robin {

// Goes to the back of the queue. A wake during registration takes effect once the task is dormant.
inline weft::Result<> yield(weft::LocalParker& parker) {
  return parker.park([](weft::LocalWake wake) { std::move(wake).wake(); });
}

// Destroying it cancels the tasks that are still parked.
class Scheduler {
 public:
  template <std::invocable<weft::LocalParker&> Body>
  [[nodiscard]] weft::Result<> spawn(Body body) {
    const long id = ++spawned_;
    auto task = weft::make_execution<weft::ExecutionKind::local>(
        std::move(body), [this, id] { ready_.push_back(id); });
    if (!task) return std::unexpected(task.error());
    (tasks_[id] = std::move(*task)).notify_initial();
    return {};
  }

  // Runs until no task is ready, and rethrows what one throws.
  void run() {
    while (!ready_.empty()) {
      auto entry = tasks_.extract(ready_.front());
      ready_.pop_front();
      const auto on_complete = [](const weft::Outcome<void>& outcome) {
        if (!outcome) std::rethrow_exception(outcome.error());
      };
      const auto on_suspend = [&](Task dormant) {
        entry.mapped() = std::move(dormant);
        tasks_.insert(std::move(entry));
      };
      std::move(entry.mapped()).drive(on_complete, on_suspend);
    }
  }

 private:
  using Task = weft::LocalExecution<void>;

  long spawned_ = 0;
  std::deque<long> ready_;
  std::map<long, Task> tasks_;
};

}  // namespace round_robin
