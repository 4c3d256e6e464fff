#include "weft/runtime/fiber/select_core.h"

#include <algorithm>
#include <optional>

namespace weft::detail {
namespace {

using Cases = std::span<CaseCore* const>;

// Where to start looking, so that a channel that is always ready cannot starve another.
std::size_t first_to_try(Worker& worker, std::size_t count) {
  if (is_observed()) return hooks.observer->choose(count);
  // Knuth's linear congruential generator, of which only the high bits are good.
  worker.select_seed = worker.select_seed * 6364136223846793005U + 1442695040888963407U;
  return (worker.select_seed >> 32U) * count >> 32U;
}

std::optional<std::size_t> try_each(ThreadState& thread, Cases cases, std::size_t index) {
  for (std::size_t left = cases.size(); left > 0; --left) {
    if (CaseCore& each = *cases[index]; each.channel != nullptr) {
      const ChannelCore::Attempt attempt = each.attempt(each, thread);
      each.is_closed = attempt == ChannelCore::Attempt::closed;
      if (attempt != ChannelCore::Attempt::must_wait) return index;
    }
    if (++index == cases.size()) index = 0;
  }
  return std::nullopt;
}

// With the channel held. The select's own waiters are no partners.
bool is_worth_trying(const CaseCore& each, const SelectClaim& claim) {
  const ChannelCore& channel = *each.channel;
  const bool sends = each.queue == &channel.senders;
  if (channel.closed || channel.count != (sends ? channel.capacity : 0)) return true;
  const Waiter* partner = (sends ? channel.receivers : channel.senders).front();
  while (partner != nullptr && partner->is_case &&
         static_cast<const CaseWaiter*>(partner)->claim == &claim) {
    partner = partner->next;
  }
  return partner != nullptr;
}

// Returns how many it passed before one was worth trying again.
std::size_t enqueue_each(ThreadState& thread, Cases cases, WakeTicket ticket, SelectClaim& claim) {
  return std::ranges::find_if(cases,
                              [&](CaseCore* each) {
                                if (each->channel == nullptr) return false;
                                const Hold hold(thread, each->channel->bias);
                                if (is_worth_trying(*each, claim)) return true;
                                enqueue(*each->queue, each->waiter, ticket, each->data);
                                each->waiter.is_case = true;
                                each->waiter.claim = &claim;
                                return false;
                              }) -
         cases.begin();
}

// Returns the one that was served, if any.
std::optional<std::size_t> withdraw_each(Cases cases, const SelectClaim& claim) {
  std::optional<std::size_t> served;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CaseCore& each = *cases[i];
    if (each.channel == nullptr || withdraw(each.channel->bias, *each.queue, each.waiter)) continue;
    if (claim.load(std::memory_order_relaxed) != &each.waiter) continue;
    each.is_closed = each.waiter.data == nullptr;
    served = i;
  }
  return served;
}

WaitText describe_wait(const void* cases) {
  std::string channels;
  for (const CaseCore* each : *static_cast<const Cases*>(cases)) {
    if (each->channel == nullptr) continue;
    channels += (channels.empty() ? " on " : ", ") + name_object("Channel", each->channel);
  }
  return {"in select" + channels};
}

}  // namespace

Result<std::size_t> choose_case(Cases cases, Site site) {
  if (cases.empty()) trap("select needs at least one case", site);
  step(Action::select, nullptr, site);
  FiberRecord& self = blocking_fiber(site);
  if (self.is_cancelled()) return refuse_cancelled();
  const std::size_t first = first_to_try(*attached_thread()->worker, cases.size());

  for (Section section;;) {
    if (const auto chosen = try_each(section.thread(), cases, first)) return *chosen;
    SelectClaim claim;
    const std::size_t passed = enqueue_each(section.thread(), cases, self.next_wake(), claim);
    const auto earliest = std::ranges::min_element(
        cases, {}, [](const CaseCore* each) { return each->deadline.time(); });
    Wakeup wakeup = Wakeup::signalled;
    const void* unclaimed = nullptr;
    if (passed == cases.size() ||
        !claim.compare_exchange(unclaimed, &claim, std::memory_order_relaxed)) {
      wakeup = park(section, self, {describe_wait, &cases, site}, Cancellable::yes,
                    (*earliest)->deadline);
    }
    if (const auto served = withdraw_each(cases.first(passed), claim)) return *served;
    if (wakeup == Wakeup::timed_out) return earliest - cases.begin();
    if (wakeup == Wakeup::cancelled) return failure(Error::cancelled);
  }
}

}  // namespace weft::detail
