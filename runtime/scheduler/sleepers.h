// Who sleeps, and who wakes whom.
//
// Queueing a task must stay cheap, so it rarely wakes anyone. Instead one idle worker is the
// *watcher*: it only naps, and looks for tasks to steal in between. When it has seen none for a
// while it gives up the role and sleeps for good, and the next task queued recruits a new one.
// So while any worker sleeps, either there is a watcher, or no task is waiting to be stolen.
#pragma once

#include <mutex>

#include "weft/runtime/platform/backend.h"
#include "weft/runtime/platform/list.h"
#include "weft/runtime/platform/spin.h"

namespace weft::detail {

// A worker's entry.
struct Sleeper {
  Port* port = nullptr;
  InternalAtomic<bool> asleep;  // Written under the lock.
  Sleeper* next = nullptr;
  Sleeper* previous = nullptr;
};

// Any thread may call it.
class Sleepers {
 public:
  enum class Rest : std::uint8_t {
    none,     // Work has arrived: stay up.
    nap,      // As the watcher.
    confirm,  // The watch has ended: fence, look at every queue once more, then sleep.
    sleep,
    finished,  // All sleep and nothing is pending.
  };

  // Whoever queues a stealable task asks this, after a light fence.
  [[gnu::always_inline]] bool want_watcher() const {
    return want_watcher_.load(std::memory_order_relaxed);
  }
  [[gnu::cold]] void recruit_watcher();

  // The watcher has found work, and passes the role on. Does nothing for any other worker.
  void resign(Sleeper& sleeper, unsigned workers);

  // After posting to its worker.
  void wake_if_asleep(Sleeper& sleeper);

  // After posting to no worker in particular.
  void wake_any();

  // `has_mail` and `nothing_pending` are called under the lock, and the latter only if all sleep.
  template <class HasMail, class NothingPending>
  Rest lie_down(Sleeper& sleeper, unsigned workers, bool tired_of_watching, HasMail has_mail,
                NothingPending nothing_pending) {
    const std::lock_guard lock(lock_);
    sleeper.asleep.store(true);  // Sequentially consistent: see Inbox.
    if (has_mail()) {
      sleeper.asleep.store(false, std::memory_order_relaxed);
      return Rest::none;
    }
    const Rest rest = add(sleeper, workers, tired_of_watching);
    return count_ == workers && nothing_pending() ? Rest::finished : rest;
  }

  // Returns whether it is the watcher.
  bool get_up(Sleeper& sleeper);

  // Between runs.
  void reset() { watcher_ = nullptr; }

 private:
  Rest add(Sleeper& sleeper, unsigned workers, bool tired_of_watching);
  void remove(Sleeper& sleeper);
  void rouse(Sleeper& sleeper, std::unique_lock<SpinLock> lock);
  void end_watch();
  void appoint_watcher(std::unique_lock<SpinLock> lock);

  alignas(64) InternalAtomic<bool> want_watcher_;  // Read by all, and seldom written.
  alignas(64) SpinLock lock_;
  List<Sleeper> sleepers_;
  unsigned count_ = 0;
  Sleeper* watcher_ = nullptr;
};

}  // namespace weft::detail
