// The part of a channel that does not depend on its item type.
#pragma once

#include "weft/runtime/fiber/park.h"

namespace weft::detail {

// Guarded by `bias`. Senders wait only while it is full, and receivers only while it is empty.
// A waiter's `data` is the item to send, or where to put the one received; closing clears it.
struct ChannelCore {
  explicit ChannelCore(std::size_t most) : capacity(most) { announce_object(this, "Channel"); }
  ChannelCore(const ChannelCore&) = delete;
  ChannelCore& operator=(const ChannelCore&) = delete;
  ~ChannelCore();

  void close(Site site);

  static std::string describe_send(const void* channel);
  static std::string describe_recv(const void* channel);

  Bias bias;
  List<Waiter> receivers;
  List<Waiter> senders;
  std::size_t capacity;
  std::size_t count = 0;
  std::size_t first = 0;  // The index of the oldest item.
  bool closed = false;
};

}  // namespace weft::detail
