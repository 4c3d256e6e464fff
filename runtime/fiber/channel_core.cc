#include "weft/runtime/fiber/channel_core.h"

namespace weft::detail {

ChannelCore::~ChannelCore() {
  if (!receivers.empty()) trap_abandoned("Channel", *receivers.front());
  if (!senders.empty()) trap_abandoned("Channel", *senders.front());
}

void ChannelCore::close(Site site) {
  step(Action::close, this, site);
  const Section section;
  WakeList woken(section.thread());
  const Hold hold(section.thread(), bias);
  closed = true;
  for (List<Waiter>* queue : {&receivers, &senders}) {
    while (has_waiter(*queue)) {
      Waiter& waiter = *queue->front();
      woken.serve_first(*queue);
      waiter.data = nullptr;
    }
  }
}

WaitText ChannelCore::describe_send(const void* channel) {
  return {"to send to " + name_object("Channel", channel)};
}

WaitText ChannelCore::describe_recv(const void* channel) {
  return {"to receive from " + name_object("Channel", channel)};
}

bool claim_first(List<Waiter>& queue) {
  for (; !queue.empty() && queue.front()->is_case; serve_first(queue)) {
    auto& first = static_cast<CaseWaiter&>(*queue.front());
    const void* chosen = nullptr;
    // It has been claimed already if moving an item threw.
    if (first.claim->compare_exchange(chosen, &first, std::memory_order_relaxed) ||
        chosen == &first) {
      return true;
    }
  }
  return !queue.empty();
}

}  // namespace weft::detail
