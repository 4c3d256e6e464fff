#include "weft/runtime/fiber/waiters.h"

namespace weft::detail {

WakeList::~WakeList() {
  for (const WakeTicket ticket : std::span(first_).first(count_)) wake(thread_, ticket);
  for (const WakeTicket ticket : rest_) wake(thread_, ticket);
}

void WakeList::serve_first(List<Waiter>& queue) {
  // The room comes first, so that a waiter is not lost if there is none.
  WakeTicket& ticket = count_ < first_.size() ? first_[count_++] : rest_.emplace_back();
  ticket = detail::serve_first(queue);
}

bool withdraw(Bias& bias, List<Waiter>& queue, Waiter& waiter) {
  const Hold hold(*attached_thread(), bias);
  if (!waiter.served) queue.remove(waiter);
  return !waiter.served;
}

void trap_abandoned(const char* kind, const Waiter& waiter) {
  const FiberRecord& fiber = *waiter.ticket.fiber;
  trap("this " + std::string(kind) + " was destroyed while " + fiber.name() + " waited on it",
       fiber.frame->wait.site);
}

}  // namespace weft::detail
