#include "weft/runtime/isolate/bond.h"

#include <mutex>

#include "weft/runtime/fiber/lifecycle.h"
#include "weft/runtime/isolate/shards.h"

namespace weft::detail {
namespace {

void untie(Bond& bond) {
  if (Slot* slot = std::exchange(bond.tied_to, nullptr)) {
    slot->claims.remove(bond.at_target);
    bond.release();
  }
  bond.release();
}

// Only a call has a Call to untie it.
void release_as_quitter(Bond& bond) {
  if (bond.is_call()) return bond.release();
  if (bond.watched_fiber == nullptr) return bond.untie_and_release();
  if (stop_watching(*bond.watched_fiber, bond.joiner)) {
    drop_reference(*bond.watched_fiber);
    bond.release();
  }
  bond.release();
}

void leave_waiter(Bond& bond, Slot& waiter) {
  waiter.claims.remove(bond.at_waiter);
  bond.at_waiter.envelope = nullptr;
  bond.serial = 0;
  if (!bond.timer.is_armed()) return;
  const Section section(*attached_thread());
  bond.home->shard.worker().cancel(section.thread(), bond.timer);
}

void arrive(Bond& bond) {
  Shard& shard = bond.home->shard;
  Envelope& notice = *bond.notice;
  const bool is_reply = bond.is_call();
  if (bond.at_waiter.envelope == nullptr) {
    if (bond.has_reply) ++bond.home->late_replies;
    bond.release();
    return shard.discard(notice);
  }
  Arena& arena = shard.arena_for(bond.sender);
  Slot& waiter = *arena.slot_for(bond.sender);
  leave_waiter(bond, waiter);
  bond.release();
  // A monitor's notice comes after all that its target had sent.
  is_reply ? arena.accept_urgently(waiter, notice) : arena.accept(waiter, notice);
}

void time_out(void* target, std::uint64_t /*argument*/) {
  Bond& bond = *static_cast<Bond*>(target);
  if (!bond.settle()) return;
  *bond.outlet.error = Error::timed_out;
  arrive(bond);
}

}  // namespace

bool Bond::is_here(unsigned shard) const {
  const Shard* caller = home->shard.all().calling_shard();
  return caller != nullptr && caller->index() == shard;
}

void Bond::post(Parcel& parcel, unsigned shard) const {
  home->shard.all().scheduler().post(parcel, shard);
}

void Bond::conclude() {
  if (notice != nullptr) return run_on<arrive>(shard_of(sender), returning);
  // Release: a fiber that is giving up just now takes the outcome without the wake.
  state.store(State::written, std::memory_order_release);
  wake(fiber);
}

void Bond::release(const void* calling_shard) {
  // Acquire and release: the last one reuses it after all the others.
  if (references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  EnvelopePool::give_back(*this, calling_shard);
}

void Bond::tie(Slot& target_slot) {
  // If it is settled later, whoever unties it comes to this shard later too.
  if (state.load(std::memory_order_relaxed) != State::open) return release();
  tied_to = &target_slot;
  const bool is_watch = purpose == Purpose::room;
  at_target = {.envelope = this, .kind = is_watch ? Claim::Kind::watch : Claim::Kind::bond_target};
  is_watch ? target_slot.claims.push_front(at_target) : target_slot.claims.push_back(at_target);
}

void Bond::let_go() {
  tied_to = nullptr;
  if (settle()) conclude();
  release();
}

bool Bond::outlive(const Obituary& news) {
  if (purpose != Purpose::monitor || !settle()) return let_go(), false;
  auto& own = *static_cast<Obituary*>(outlet.value);
  own.ended.exit = news.ended.exit;
  own.ended.reason = news.ended.reason;
  own.crash = news.crash;
  state.store(State::written, std::memory_order_release);
  return true;
}

void Bond::announce_end() {
  tied_to = nullptr;
  conclude();
  release();
}

void Bond::untie_and_release() { run_on<untie>(shard_of(target), untying); }

Bond* BondPool::take(Bond::Purpose purpose, std::uint64_t target, Outlet outlet) {
  Bond* bond = records.take<Bond>();
  if (bond == nullptr) return nullptr;
  bond->home = this;
  bond->target = target;
  bond->outlet = outlet;
  bond->purpose = purpose;
  bond->references.store(bond->is_call() ? 3 : 2, std::memory_order_relaxed);
  bond->at_waiter.envelope = nullptr;
  bond->has_reply = false;
  bond->tied_to = nullptr;
  bond->notice = nullptr;
  bond->serial = 0;
  bond->watched_fiber = nullptr;
  return bond;
}

std::string BondPool::describe_waits() const {
  constexpr std::size_t kLongestText = 2000;
  std::string lines;
  for (std::size_t offset = 0; records.at(offset) != nullptr; offset += sizeof(Bond)) {
    const auto& bond = static_cast<const Bond&>(*records.at(offset));
    if (bond.at_waiter.envelope == nullptr || !bond.is_call() || lines.size() > kLongestText)
      continue;
    const Arena& caller = shard.arena_for(bond.sender);
    const Slot& slot = *caller.slot_for(bond.sender);
    if ((slot.flags & Slot::kIoOnly) == 0) continue;
    const Arena& callee = *shard.all().find_arena(bond.target);
    lines += "\n  " + std::string(caller.label(slot).text()) + " waits for a reply from " +
             std::string(callee.label(*callee.slot_for(bond.target)).text());
  }
  return lines;
}

void BondPool::Retire::operator()(BondPool* pool) const {
  static constinit std::mutex mutex;
  static constinit BondPool* retired = nullptr;
  const std::lock_guard lock(mutex);
  // Other pools have no part in this run, so the simulator must not see them.
  if (is_observed()) hooks.observer->begin_aside();
  pool->next_retired_ = std::exchange(retired, pool);
  for (BondPool** link = &retired; *link != nullptr;) {
    if ((*link)->records.has_all_back()) {
      delete std::exchange(*link, (*link)->next_retired_);
    } else {
      link = &(*link)->next_retired_;
    }
  }
  if (is_observed()) hooks.observer->end_aside();
}

Result<> await_outcome(Bond& bond, WaitReason reason, Deadline deadline) {
  const Wakeup wakeup = park(*bond.fiber.fiber, reason, Cancellable::yes, deadline);
  if (wakeup != Wakeup::signalled) {
    if (bond.settle()) return release_as_quitter(bond), interrupted(wakeup);
    for (SpinWait wait; bond.state.load(std::memory_order_acquire) != Bond::State::written;) {
      wait.pause();
    }
  }
  bond.release();
  return {};
}

Envelope* take_notice(Shard& shard, Bond& bond, Envelope::Handler handler) {
  Envelope* notice = shard.notices.take();
  if (notice == nullptr) return EnvelopePool::give_back(bond, &shard), nullptr;
  notice->handler = handler;
  return notice;
}

void expect_outcome(Bond& bond, Turn& turn, Envelope& notice, Deadline deadline) {
  notice.kind = bond.is_call() ? Envelope::Kind::reply : Envelope::Kind::notice;
  notice.sender = bond.target;
  bond.notice = &notice;
  bond.sender = turn.self;
  bond.at_waiter = {.envelope = &bond, .kind = Claim::Kind::bond_waiter};
  turn.slot().claims.push_back(bond.at_waiter);
  if (deadline.is_never()) return;
  bond.timer.callback = {time_out, &bond, 0};
  const Section section(*attached_thread());
  bond.home->shard.worker().arm(section.thread(), bond.timer, deadline.time());
}

void forget_outcome(Bond& bond, Slot& waiter) {
  leave_waiter(bond, waiter);
  if (!bond.settle()) return;  // The outcome is on its way, and arrive() will drop it.
  Shard& shard = bond.home->shard;
  Envelope& notice = *bond.notice;
  release_as_quitter(bond);
  shard.discard(notice);
}

}  // namespace weft::detail
