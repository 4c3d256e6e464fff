#pragma once

#include <cstdint>

#include "weft/runtime/fiber/waiters.h"

namespace weft {

// A flag that fibers wait for. It must outlive every call on it, except that a waiter may destroy
// it while the set() that let it go is still returning. Only wait() needs a fiber.
class Event : detail::Waitable<Event> {
 public:
  constexpr Event() = default;

  // Returns once the event is set, or has been since the call. Fails with Error::cancelled or
  // Error::timed_out.
  [[nodiscard, gnu::always_inline]] Result<> wait(Deadline deadline = {},
                                                  Site site = Site::current()) {
    detail::step(detail::Action::wait, this, site);
    return take_or_wait([this] { return is_set_; }, deadline, site);
  }

  // It stays set until reset().
  void set(Site site = Site::current()) {
    detail::step(detail::Action::set, this, site);
    serve(SIZE_MAX, [this](std::size_t /*left*/) { is_set_ = true; });
  }

  void reset(Site site = Site::current()) {
    detail::step(detail::Action::reset, this, site);
    held([this] { is_set_ = false; });
  }

  bool is_set(Site site = Site::current()) const {
    detail::step(detail::Action::load, this, site);
    return held([this] { return is_set_; });
  }

 private:
  friend Waitable;
  static constexpr const char* kKind = "Event";
  static constexpr const char* kWait = "for ";

  bool is_set_ = false;
};

}  // namespace weft
