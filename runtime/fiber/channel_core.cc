#include "weft/runtime/fiber/channel_core.h"

namespace weft::detail {

ChannelCore::~ChannelCore() {
  if (!receivers.empty()) trap_abandoned(*receivers.front());
  if (!senders.empty()) trap_abandoned(*senders.front());
}

void ChannelCore::close(Site site) {
  step(Action::close, this, site);
  const Section section;
  // Once the last waiter is woken, it may destroy the channel.
  for (bool more = true; more;) {
    WakeTicket woken;
    {
      const Hold hold(section.thread(), bias);
      closed = true;
      List<Waiter>& queue = receivers.empty() ? senders : receivers;
      if (queue.empty()) return;
      queue.front()->data = nullptr;
      woken = serve_first(queue);
      more = !queue.empty();
    }
    wake(section.thread(), woken);
  }
}

std::string ChannelCore::describe_send(const void* channel) {
  return "to send to " + name_object("Channel", channel);
}

std::string ChannelCore::describe_recv(const void* channel) {
  return "to receive from " + name_object("Channel", channel);
}

}  // namespace weft::detail
