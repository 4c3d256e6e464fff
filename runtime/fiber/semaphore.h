#pragma once

#include <cstddef>

#include "weft/runtime/fiber/waiters.h"

namespace weft {

// A count of permits, which go to waiters in the order in which they came. It must outlive every
// call on it. Only acquire() needs a fiber.
class Semaphore : detail::Waitable<Semaphore> {
 public:
  constexpr explicit Semaphore(std::size_t permits) : permits_(permits) {}

  // Takes one permit. Fails with Error::cancelled or Error::timed_out, and then has taken none.
  [[nodiscard, gnu::always_inline]] Result<> acquire(Deadline deadline = {},
                                                     Site site = Site::current()) {
    detail::step(detail::Action::acquire, this, site);
    return take_or_wait([this] { return take(); }, deadline, site);
  }

  [[nodiscard]] bool try_acquire(Site site = Site::current()) {
    detail::step(detail::Action::acquire, this, site);
    return held([this] { return take(); });
  }

  void release(std::size_t permits = 1, Site site = Site::current()) {
    detail::step(detail::Action::release, this, site);
    serve(permits, [&](std::size_t left) {
      if (__builtin_add_overflow(permits_, left, &permits_)) {
        detail::trap("a Semaphore's count of permits has overflowed", site);
      }
    });
  }

 private:
  friend Waitable;
  static constexpr const char* kKind = "Semaphore";
  static constexpr const char* kWait = "to acquire ";

  bool take() {
    if (permits_ == 0) return false;
    --permits_;
    return true;
  }

  std::size_t permits_;
};

}  // namespace weft
