// Waiting for room in a mailbox. The waiter sends the target's shard a watch, which stays with the
// slot until there is room and then goes back as the answer.
#include "weft/runtime/fiber/park.h"
#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/post.h"

namespace weft::detail {
namespace {

bool has_room(const Arena& arena, const Slot& slot, const Watch& watch) {
  return (watch.is_remote ? Slot::remote_mail(slot.read_admission()) : slot.local_mail) <
         arena.mailbox_capacity();
}

void answer(Shard& shard, Envelope& envelope) {
  if (envelope.handler == nullptr) {
    wake(envelope.enclosed<Watch>().fiber);
    return EnvelopePool::give_back(envelope, &shard);
  }
  envelope.enclose(Room{IsolateId(IsolateId::Bits{envelope.target})});
  envelope.target = std::exchange(envelope.sender, IsolateId().bits());
  shard.route(envelope);
}

void receive_watch(Parcel& parcel) {
  auto& envelope = static_cast<Envelope&>(parcel);
  auto& watch = envelope.enclosed<Watch>();
  Shard& shard = *Shard::current();
  Arena& arena = shard.arena_for(envelope.target);
  Slot* slot = arena.find(envelope.target);
  if (slot != nullptr && watch.ends_all) answer_watches(arena, *slot, true);
  if (slot == nullptr || watch.ends_all || has_room(arena, *slot, watch)) {
    return answer(shard, envelope);
  }
  watch.claim = {.envelope = &envelope, .kind = Claim::Kind::watch};
  slot->claims.push_back(watch.claim);
  slot->flags |= Slot::kWatched;
}

Result<> send_watch(std::uint64_t target, const std::type_info& type, Watch watch,
                    Envelope::Handler on_room) {
  Shard& shard = *Shard::current();
  if (shard.all().find_arena(target, type) == nullptr) {
    return failure(Error::stale_handle);
  }
  Envelope* envelope = shard.watches.take();
  if (envelope == nullptr) return failure(Error::pool_exhausted);
  watch.is_remote = shard_of(target) != shard.index();
  envelope->open = receive_watch;
  envelope->handler = on_room;
  envelope->kind = Envelope::Kind::notice;
  envelope->target = target;
  envelope->sender = Turn::current_id(this_thread());
  envelope->enclose(watch);
  if (watch.is_remote) {
    shard.all().scheduler().post(*envelope, shard_of(target));
  } else {
    receive_watch(*envelope);
  }
  return {};
}

}  // namespace

void answer_watches(Arena& arena, Slot& slot, bool all) {
  slot.flags &= ~Slot::kWatched;
  for (Claim* next = slot.claims.front(); next != nullptr;) {
    Claim& claim = *std::exchange(next, next->next);
    if (claim.kind != Claim::Kind::watch) continue;
    if (all || has_room(arena, slot, claim.envelope->enclosed<Watch>())) {
      slot.claims.remove(claim);
      answer(arena.shard(), *claim.envelope);
    } else {
      slot.flags |= Slot::kWatched;
    }
  }
}

Result<> await_room(std::uint64_t target, const std::type_info& type, Deadline deadline,
                    Site site) {
  FiberRecord& self = blocking_fiber(site);
  if (Result<> sent = send_watch(target, type, {.fiber = self.next_wake()}, nullptr); !sent) {
    return sent;
  }
  const WaitReason reason{[](const void* name) {
                            return WaitText{"for room in the mailbox of a " +
                                            describe(*static_cast<const std::type_info*>(name))};
                          },
                          &type, site};
  const Wakeup wakeup = park(self, reason, Cancellable::yes, deadline);
  if (wakeup == Wakeup::signalled) return {};
  // If the pool is exhausted, the watch stays until there is room.
  std::ignore = send_watch(target, type, {.ends_all = true}, nullptr);
  return interrupted(wakeup);
}

Result<> watch_for_room(const void* self, Envelope::Handler on_room, std::uint64_t target,
                        const std::type_info& type, Site site) {
  turn_of(self, "notify_when_room()", site);
  step(Action::send, nullptr, site, Room());
  return send_watch(target, type, {}, on_room);
}

}  // namespace weft::detail
