#include "weft/runtime/scheduler/tidier.h"

#include "weft/runtime/platform/observer.h"

namespace weft::detail {
namespace {

constexpr Clock::duration kPeriod = std::chrono::milliseconds(500);

}  // namespace

void Tidier::begin() {
  is_active_ = !is_observed();
  if (!is_active_) return;
  for (Depot* depot : depots_) depot->add_keeper();
}

void Tidier::end() {
  if (!std::exchange(is_active_, false)) return;
  for (Depot* depot : depots_) {
    depot->remove_keeper();
    depot->age();
    depot->age();
    while (depot->discard_stale()) {
    }
  }
}

bool Tidier::tidy_surplus() {
  const Clock::time_point now = Clock::now();
  Clock::time_point due = next_aging_.load();
  const bool ages = now >= due && next_aging_.compare_exchange_strong(due, now + kPeriod);
  bool has_discarded = false;
  for (Depot* depot : depots_) {
    if (ages) depot->age();
    has_discarded |= depot->discard_stale();
  }
  return has_discarded;
}

}  // namespace weft::detail
