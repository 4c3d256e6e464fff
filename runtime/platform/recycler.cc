#include "weft/runtime/platform/recycler.h"

#include <algorithm>

namespace weft::detail {

void Depot::put(Batch batch) {
  if (batch.count == 0) return;
  {
    const std::lock_guard lock(mutex_);
    if (held() < limit_ || keepers_ != 0) {
      Shelf* shelf = unused_ != nullptr ? std::exchange(unused_, unused_->below) : new Shelf;
      *shelf = {batch, top_};
      top_ = shelf;
      held_.store(held() + batch.count, std::memory_order_relaxed);
      return;
    }
  }
  discard_(batch);
}

Batch Depot::take() {
  const std::lock_guard lock(mutex_);
  const Batch batch = take_top();
  least_held_ = std::min(least_held_, held());
  stale_.store(std::min(stale_.load(), held()), std::memory_order_relaxed);
  return batch;
}

void Depot::age() {
  const std::lock_guard lock(mutex_);
  stale_ = std::exchange(least_held_, held());
}

bool Depot::discard_stale() {
  if (stale_ <= limit_) return false;
  std::unique_lock lock(mutex_);
  if (stale_ <= limit_) return false;
  const Batch batch = take_top();
  stale_ -= std::min(stale_.load(), batch.count);
  least_held_ -= std::min(least_held_, batch.count);
  lock.unlock();
  discard_(batch);
  return true;
}

Batch Depot::take_top() {
  if (top_ == nullptr) return {};
  Shelf* shelf = std::exchange(top_, top_->below);
  shelf->below = std::exchange(unused_, shelf);
  held_.store(held() - shelf->batch.count, std::memory_order_relaxed);
  return shelf->batch;
}

bool Recycler::refill(Depot& depot) {
  depot_ = &depot;
  current_ = spare_.count != 0 ? std::exchange(spare_, {}) : depot.take();
  return current_.count != 0;
}

void Recycler::make_room() { depot_->put(std::exchange(spare_, std::exchange(current_, {}))); }

void Recycler::flush() {
  if (depot_ == nullptr) return;
  depot_->put(std::exchange(spare_, {}));
  depot_->put(std::exchange(current_, {}));
}

}  // namespace weft::detail
