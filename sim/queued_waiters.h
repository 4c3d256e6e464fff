#pragma once

#include <unordered_map>
#include <vector>

#include "weft/runtime/fiber/record.h"
#include "weft/sim/actor.h"

namespace weft::sim {

// The places that a process's fibers have in the queues of channels, mutexes and the like. The test
// may own those, and once the process is dead nothing must be handed to it.
class QueuedWaiters {
 public:
  using Queue = detail::List<detail::Waiter>;

  void add(const Actor& actor, Queue& queue, detail::Waiter& waiter) {
    Wait& wait = waits_[&actor];
    if (wait.calls != actor.calls) wait.places.clear();
    wait.calls = actor.calls;
    wait.ticket = waiter.ticket;
    wait.places.emplace_back(&queue, &waiter);
  }

  void withdraw_all() {
    for (const auto& [actor, wait] : waits_) {
      // One that has been woken leaves its queues as soon as it is on a thread.
      const bool is_woken = wait.ticket.fiber->park.ticket() != wait.ticket.ticket;
      if (wait.calls != actor->calls || (is_woken && actor->thread != nullptr)) continue;
      for (const auto& [queue, waiter] : wait.places) {
        if (!waiter->served) queue->remove(*waiter);
      }
    }
    waits_.clear();
  }

 private:
  struct Wait {
    std::uint32_t calls = 0;
    detail::WakeTicket ticket;
    std::vector<std::pair<Queue*, detail::Waiter*>> places;
  };

  std::unordered_map<const Actor*, Wait> waits_;
};

}  // namespace weft::sim
