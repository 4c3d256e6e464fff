// Hearing of the end of an isolate or a fiber. A crash or an exception is reported as unhandled
// unless a monitor has heard of it.
#pragma once

#include "weft/runtime/fiber/fiber.h"
#include "weft/runtime/isolate/bond.h"
#include "weft/runtime/isolate/post.h"

namespace weft {

// A plain value. It stays safe to cancel after its monitor has gone.
struct MonitorId {
  std::size_t place = 0;
  std::uint64_t serial = 0;
};

namespace detail {

// `target` is empty if `fiber` is given.
Result<MonitorId> start_monitor(const void* self, Envelope::Handler on_end, IsolateId target,
                                FiberRecord* fiber, std::uint64_t tag, Site site);

// Starts the calling fiber's monitor, which writes to `news`. `fiber` must then await_outcome().
// Null if the pool is exhausted.
Bond* start_monitor(Shard& shard, FiberRecord& fiber, Obituary& news);

// An isolate that is ended with all the others is excused from hearing of a crash.
void drop_obituary(Obituary& news);

template <class Self>
Next deliver_obituary(Envelope& envelope, void* isolate) {
  Obituary news = std::move(envelope.enclosed<Obituary>());
  std::destroy_at(&envelope.enclosed<Obituary>());
  if (isolate == nullptr) return drop_obituary(news), done;
  envelope.enclose(news.hear());
  return handler_for<Self, Ended>()(envelope, isolate);
}

}  // namespace detail

// The calling isolate, which passes *this, gets one Ended when `target` ends, after all that this
// had sent it. Fails with Error::pool_exhausted.
template <class Self>
[[nodiscard]] Result<MonitorId> monitor(Self& self, IsolateId target, std::uint64_t tag = 0,
                                        Site site = Site::current()) {
  return detail::start_monitor(std::addressof(self), detail::deliver_obituary<Self>, target,
                               nullptr, tag, site);
}

// The same for a fiber of this runtime. It has crashed if it threw.
template <class Self, class T>
[[nodiscard]] Result<MonitorId> monitor(Self& self, const Fiber<T>& target, std::uint64_t tag = 0,
                                        Site site = Site::current()) {
  return detail::start_monitor(std::addressof(self), detail::deliver_obituary<Self>, {},
                               &record_of(target, site), tag, site);
}

// Cancels one of the calling isolate's monitors. If it returns true, no Ended comes of it.
bool cancel_monitor(MonitorId monitor, Site site = Site::current());

// For a fiber: waits for `target` to end. Fails with Error::pool_exhausted, Error::cancelled or
// Error::timed_out.
[[nodiscard]] Result<Ended> await_end(IsolateId target, Deadline deadline = {},
                                      Site site = Site::current());

}  // namespace weft
