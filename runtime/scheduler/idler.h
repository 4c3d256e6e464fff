#pragma once

#include "weft/runtime/scheduler/restraint.h"
#include "weft/runtime/scheduler/worker.h"

namespace weft::detail {

// What a worker does with nothing to run: spin briefly, steal, and sleep.
class Idler {
 public:
  explicit Idler(Worker& worker) : worker_(worker), next_victim_(worker.index()) {}

  // Returns when there may be something to do, or after running what it has stolen.
  void idle();

  // Call before running anything.
  void stop_idling() {
    if (is_watcher_) [[unlikely]] {
      resign();
    }
  }

 private:
  static constexpr Clock::duration kShortestSpin = std::chrono::microseconds(4);
  static constexpr Clock::duration kShortestNap = std::chrono::microseconds(50);

  bool spin();
  bool try_to_steal(Clock::time_point now);
  bool steal_from(Worker& victim, Clock::time_point now);
  void sleep();
  void resign();

  Worker& worker_;
  Clock::duration spin_ = kShortestSpin;
  Clock::duration nap_ = kShortestNap;
  unsigned quiet_naps_ = 0;  // In a row, with no task seen waiting.
  unsigned next_victim_;
  bool is_watcher_ = false;
  // A worker with one waiting task, which it will probably run in a moment.
  Worker* suspect_ = nullptr;
  RunQueue::Load suspect_load_{};
  Clock::time_point suspected_since_;
  Restraint restraint_;
};

}  // namespace weft::detail
