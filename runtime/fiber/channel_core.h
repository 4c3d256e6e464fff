// The part of a channel that does not depend on its item type.
#pragma once

#include "weft/runtime/fiber/waiters.h"

namespace weft::detail {

// Null until one of a select's cases is chosen, and then that case's waiter. Relaxed: the channels'
// holds order all else.
using SelectClaim = InternalAtomic<const void*>;

struct CaseWaiter : Waiter {
  SelectClaim* claim;
};

// Drops the first waiters while they are of selects that have chosen otherwise.
bool claim_first(List<Waiter>& queue);

// With the channel held. If it returns true, the first waiter must be served.
[[gnu::always_inline]] inline bool has_waiter(List<Waiter>& queue) {
  if (queue.empty()) return false;
  if (queue.front()->is_case) [[unlikely]] {
    return claim_first(queue);
  }
  return true;
}

// Guarded by `bias`. Senders wait only while it is full, and receivers only while it is empty.
// A waiter's `data` is the item to send, or where to put the one received; closing clears it.
struct ChannelCore {
  enum class Attempt : std::uint8_t { moved, closed, must_wait };

  explicit ChannelCore(std::size_t most) : capacity(most) { announce_object(this, "Channel"); }
  ChannelCore(const ChannelCore&) = delete;
  ChannelCore& operator=(const ChannelCore&) = delete;
  ~ChannelCore();

  void close(Site site);

  static WaitText describe_send(const void* channel);
  static WaitText describe_recv(const void* channel);

  Bias bias;
  List<Waiter> receivers;
  List<Waiter> senders;
  std::size_t capacity;
  std::size_t count = 0;
  std::size_t first = 0;  // The index of the oldest item.
  bool closed = false;
};

}  // namespace weft::detail
