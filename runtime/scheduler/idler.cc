#include "weft/runtime/scheduler/idler.h"

#include <algorithm>

#include "weft/runtime/scheduler/scheduler.h"

namespace weft::detail {
namespace {

using std::chrono::microseconds;

// A little more than it costs to wake a sleeping core.
constexpr Clock::duration kLongestSpin = microseconds(64);
// Each look takes a cache line from every busy worker.
constexpr Clock::duration kLookEvery = microseconds(2);
// After a slice this long, what waits behind it is stolen in spite of all restraint.
constexpr Clock::duration kLongSlice = microseconds(50);
constexpr Clock::duration kLongestNap = microseconds(1000);
constexpr unsigned kQuietNapsBeforeSleep = 3;

}  // namespace

void Idler::idle() {
  const Scheduler& scheduler = worker_.scheduler_;
  const bool could_hear_soon = scheduler.size > 1 || !worker_.operations_.empty() ||
                               scheduler.jobs_.load(std::memory_order_relaxed) != 0 ||
                               scheduler.outsiders_.load(std::memory_order_relaxed) != 0;
  if (!could_hear_soon || !spin()) sleep();
}

bool Idler::spin() {
  Clock::time_point now = Clock::now();
  restraint_.note_idleness(now, worker_.thread_->gate->shared_uses.read());
  const Clock::time_point end = now + spin_;
  Clock::time_point next_look = now;
  for (SpinWait wait;; wait.pause(), now = Clock::now()) {
    if (now >= next_look) {
      if (try_to_steal(now)) return true;
      next_look = now + kLookEvery;
    }
    if (now >= end) return false;
    worker_.poll();
    if (worker_.has_ready_tasks() || worker_.is_stopping()) return true;
  }
}

bool Idler::try_to_steal(Clock::time_point now) {
  const bool holds_back = restraint_.holds_back(now);
  // A lone task is worth moving only if its worker is held up. Otherwise two fibers that take
  // turns would be torn apart again and again.
  if (suspect_ != nullptr && suspect_->fibers_.load() != suspect_load_) suspect_ = nullptr;
  if (suspect_ != nullptr && (!holds_back || now - suspected_since_ >= kLongSlice) &&
      steal_from(*std::exchange(suspect_, nullptr), now)) {
    return true;
  }
  const unsigned count = worker_.scheduler_.size;
  next_victim_ = (next_victim_ + 1) % count;
  for (unsigned i = 0; i < count; ++i) {
    Worker& victim = worker_.scheduler_.worker((next_victim_ + i) % count);
    if (&victim == &worker_) continue;
    const RunQueue::Load load = victim.fibers_.load();
    if (load.stealable == 0) continue;
    quiet_naps_ = 0;
    if (load.stealable > 1 && !holds_back && steal_from(victim, now)) return true;
    if (suspect_ == nullptr) {
      suspect_ = &victim;
      suspect_load_ = load;
      suspected_since_ = now;
    }
  }
  return false;
}

bool Idler::steal_from(Worker& victim, Clock::time_point now) {
  Gate* gate = victim.gate_.load(std::memory_order_acquire);
  if (gate == nullptr) return false;
  const Section section(*worker_.thread_);
  Gate& own = *section.thread().gate;
  TaskQueue loot;
  visit_from(own, *gate, [&] { victim.fibers_.give_half(*gate, own, loot); });
  if (loot.empty()) return false;
  stop_idling();
  restraint_.note_theft(now, own.shared_uses.read());
  worker_.run_stolen(loot);
  return true;
}

void Idler::sleep() {
  using Rest = Sleepers::Rest;
  Scheduler& scheduler = worker_.scheduler_;
  Sleepers& sleepers = worker_.sleepers_;
  Deadline deadline = std::min(worker_.or_alarm(worker_.next_deadline()).time(),
                               scheduler.tidier_.next_time().time());
  const Rest rest = sleepers.lie_down(
      worker_.sleeper_, scheduler.size, quiet_naps_ >= kQuietNapsBeforeSleep,
      [this] { return worker_.has_mail(); }, [&] { return scheduler.nothing_pending(); });
  if (rest == Rest::none) return;

  const Clock::time_point start = Clock::now();
  if (rest == Rest::nap) {
    deadline = std::min(deadline.time(), start + nap_);
    nap_ = std::min(2 * nap_, kLongestNap);
    ++quiet_naps_;
  } else {
    nap_ = kShortestNap;
    quiet_naps_ = 0;
  }
  if (rest == Rest::finished) scheduler.finish(worker_);
  if (rest == Rest::confirm) {
    heavy_fence();  // Pairs with the light fence after each push.
    for (unsigned i = 0; i < scheduler.size; ++i) {
      if (scheduler.worker(i).fibers_.load().stealable != 0) sleepers.recruit_watcher();
    }
  }

  Gate& gate = *worker_.thread_->gate;
  gate.go_away();
  worker_.port_->sleep(deadline);
  gate.come_back();
  is_watcher_ = sleepers.get_up(worker_.sleeper_);

  // Spin longer next time if that would have saved this sleep.
  const Clock::time_point end = Clock::now();
  const bool was_brief = end - start < kLongestSpin && end < deadline.time();
  spin_ = was_brief ? std::min(2 * spin_, kLongestSpin) : std::max(spin_ / 2, kShortestSpin);
}

void Idler::resign() {
  is_watcher_ = false;
  nap_ = kShortestNap;
  worker_.sleepers_.resign(worker_.sleeper_, worker_.scheduler_.size);
}

}  // namespace weft::detail
