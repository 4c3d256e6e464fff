// One-shot timers for isolates.
#pragma once

#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/post.h"

namespace weft {

// A plain value. It stays safe to cancel after its timer has gone.
struct TimerId {
  std::size_t place = 0;
  std::uint64_t serial = 0;
};

namespace detail {
TimerId arm_alarm(Turn& turn, Alarm& alarm, Deadline when);
}

// Delivers `message` to the calling isolate, which passes *this, after a duration or at a point of
// Clock. It needs no room in the mailbox. Fails with Error::pool_exhausted.
template <class T, class M>
[[nodiscard]] Result<TimerId> set_timer(T& self, Deadline when, M message,
                                        Site site = Site::current()) {
  static_assert(detail::Envelope::kSizeFor<M> == detail::Envelope::Size::small,
                "a timer's message may have 72 bytes: put a larger one in a std::unique_ptr");
  detail::Turn& turn = detail::turn_of(std::addressof(self), "set_timer()", site);
  auto* alarm = turn.arena.shard().timers.take<detail::Alarm>();
  if (alarm == nullptr) return detail::failure(Error::pool_exhausted);
  alarm->handler = detail::handler_for<T, M>();
  alarm->enclose(std::move(message));
  return detail::arm_alarm(turn, *alarm, when);
}

// Cancels one of the calling isolate's timers. If it returns true, the message is never handled,
// even if it was due already.
bool cancel_timer(TimerId timer, Site site = Site::current());

}  // namespace weft
