// Gives back the memory of stacks and fiber records that nobody has wanted for a while.
//
// Doing so at once would make each wave of fibers pay for its pages again, which takes a hundred
// times as long as a spawn. In the simulator it does nothing, since a run must not depend on what
// those before it have left.
#pragma once

#include <array>

#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/recycler.h"

namespace weft::detail {

// Any worker may call it, outside any section.
class Tidier {
 public:
  Tidier(Depot& stacks, Depot& records) : depots_{&stacks, &records} {}

  // Between these two, the depots keep their surplus for it. The end gives all of that back.
  void begin();
  void end();

  // Does a little. Returns whether there is more to do now.
  [[gnu::always_inline]] bool tidy() { return has_surplus() && tidy_surplus(); }
  // When a sleeping worker should get up for it.
  Deadline next_time() const { return has_surplus() ? next_aging_.load() : Deadline(); }

 private:
  [[gnu::always_inline]] bool has_surplus() const {
    return is_active_ && (depots_[0]->has_surplus() || depots_[1]->has_surplus());
  }
  bool tidy_surplus();

  std::array<Depot*, 2> depots_;
  bool is_active_ = false;
  std::atomic<Clock::time_point> next_aging_;
};

}  // namespace weft::detail
