#include "weft/runtime/scheduler/sleepers.h"

namespace weft::detail {

void Sleepers::recruit_watcher() {
  std::unique_lock lock(lock_);
  if (want_watcher()) appoint_watcher(std::move(lock));
}

void Sleepers::resign(Sleeper& sleeper, unsigned workers) {
  std::unique_lock lock(lock_);
  if (watcher_ != &sleeper) return;
  watcher_ = nullptr;
  if (count_ == 0) return;
  // With no other worker up, the only tasks to steal are the caller's, and it knows of those.
  if (count_ + 1 == workers) return end_watch();
  appoint_watcher(std::move(lock));
}

void Sleepers::wake_if_asleep(Sleeper& sleeper) {
  if (!sleeper.asleep.load()) return;  // Sequentially consistent: see Inbox.
  std::unique_lock lock(lock_);
  if (sleeper.asleep.load(std::memory_order_relaxed)) rouse(sleeper, std::move(lock));
}

void Sleepers::wake_any() {
  std::unique_lock lock(lock_);
  if (!sleepers_.empty()) rouse(*sleepers_.front(), std::move(lock));
}

bool Sleepers::get_up(Sleeper& sleeper) {
  const std::lock_guard lock(lock_);
  if (sleeper.asleep.load(std::memory_order_relaxed)) remove(sleeper);
  return watcher_ == &sleeper;
}

Sleepers::Rest Sleepers::add(Sleeper& sleeper, unsigned workers, bool tired_of_watching) {
  sleepers_.push_front(sleeper);
  if (++count_ == workers) {
    end_watch();
    return Rest::sleep;
  }
  if (watcher_ == nullptr && !want_watcher()) watcher_ = &sleeper;
  if (watcher_ != &sleeper) return Rest::sleep;
  if (!tired_of_watching) return Rest::nap;
  end_watch();
  return Rest::confirm;
}

void Sleepers::remove(Sleeper& sleeper) {
  sleeper.asleep.store(false, std::memory_order_relaxed);
  sleepers_.remove(sleeper);
  if (--count_ == 0) want_watcher_.store(false, std::memory_order_relaxed);
}

void Sleepers::end_watch() {
  watcher_ = nullptr;
  want_watcher_.store(true, std::memory_order_relaxed);
}

void Sleepers::appoint_watcher(std::unique_lock<SpinLock> lock) {
  Sleeper& recruit = *sleepers_.front();
  watcher_ = &recruit;
  want_watcher_.store(false, std::memory_order_relaxed);
  rouse(recruit, std::move(lock));
}

void Sleepers::rouse(Sleeper& sleeper, std::unique_lock<SpinLock> lock) {
  // Counted as up from now, or the caller could go to sleep and find that all do.
  remove(sleeper);
  lock.unlock();
  sleeper.port->wake();
}

}  // namespace weft::detail
