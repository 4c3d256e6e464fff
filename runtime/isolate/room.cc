// Waiting for room in a mailbox: a bond that stays with the target until there is some.
#include <climits>

#include "weft/runtime/fiber/park.h"
#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/post.h"

namespace weft::detail {
namespace {

bool is_local(const Arena& arena, const Bond& bond) { return &bond.home->shard == &arena.shard(); }

unsigned room_in(const Arena& arena, const Slot& slot, bool for_local) {
  return arena.mailbox_capacity() -
         (for_local ? slot.local_mail : Slot::remote_mail(slot.read_admission()));
}

// How many of the senders of one kind to tell. While the isolate has more turns to come, after
// which the rest are told, it is only a few: the first one often takes all the room.
unsigned worth_telling(const Arena& arena, const Vacancies& vacancies, bool local) {
  constexpr unsigned kRoomForEach = 256;
  const unsigned room = room_in(arena, *vacancies.slot, local);
  // Others have taken what came free. If nobody were told, they could keep doing so for ever.
  const bool has_come_free = local ? vacancies.local : vacancies.remote;
  if (room == 0) return has_come_free ? 1 : 0;
  if ((vacancies.slot->flags & Slot::kScheduled) == 0) return UINT_MAX;
  return (room + kRoomForEach - 1) / kRoomForEach;
}

void watch_here(Bond& bond) {
  const Arena& arena = Shard::current()->arena_for(bond.target);
  Slot* slot = arena.find(bond.target);
  if (slot == nullptr || room_in(arena, *slot, is_local(arena, bond)) != 0) return bond.let_go();
  bond.tie(*slot);
  slot->flags |= Slot::kWatched;
}

Result<Bond*> take_watch(Shard& shard, std::uint64_t target, const std::type_info& type) {
  if (shard.all().find_arena(target, type) == nullptr) return failure(Error::stale_handle);
  Bond* bond = shard.bonds->take(Bond::Purpose::room, target, {});
  if (bond == nullptr) return failure(Error::pool_exhausted);
  return bond;
}

}  // namespace

void answer_watches(const Arena& arena, const Vacancies& vacancies) {
  Slot& slot = *vacancies.slot;
  slot.flags &= ~Slot::kWatched;
  // They lie at the front, the oldest last.
  Claim* oldest = nullptr;
  for (Claim* each = slot.claims.front(); each != nullptr && each->kind == Claim::Kind::watch;) {
    oldest = std::exchange(each, each->next);
  }
  unsigned locals = worth_telling(arena, vacancies, true);
  unsigned remotes = worth_telling(arena, vacancies, false);
  for (Claim* next = oldest; next != nullptr;) {
    Claim& claim = *std::exchange(next, slot.claims.before(*next));
    auto& bond = static_cast<Bond&>(*claim.envelope);
    if (unsigned& left = is_local(arena, bond) ? locals : remotes; left != 0) {
      --left;
      slot.claims.remove(claim);
      bond.let_go();
      continue;
    }
    slot.flags |= Slot::kWatched;
    if (locals == 0 && remotes == 0) return;
  }
}

Result<> await_room(std::uint64_t target, const std::type_info& type, Deadline deadline,
                    Site site) {
  FiberRecord& self = blocking_fiber(site);
  const Result<Bond*> bond = take_watch(*Shard::current(), target, type);
  if (!bond) return failure(bond.error());
  (*bond)->fiber = self.next_wake();
  (*bond)->run_on<watch_here>(shard_of(target), (*bond)->tying);
  const WaitReason reason{[](const void* name) {
                            return WaitText{"for room in the mailbox of a " +
                                            describe(*static_cast<const std::type_info*>(name))};
                          },
                          &type, site};
  return await_outcome(**bond, reason, deadline);
}

Result<> watch_for_room(const void* self, Envelope::Handler on_room, std::uint64_t target,
                        const std::type_info& type, Site site) {
  Turn& turn = turn_of(self, "notify_when_room()", site);
  step(Action::send, nullptr, site, Room());
  Shard& shard = turn.arena.shard();
  const Result<Bond*> bond = take_watch(shard, target, type);
  if (!bond) return failure(bond.error());
  Envelope* notice = take_notice(shard, **bond, on_room);
  if (notice == nullptr) return failure(Error::pool_exhausted);
  notice->enclose(Room{IsolateId(IsolateId::Bits{target})});
  expect_outcome(**bond, turn, *notice, {});
  (*bond)->run_on<watch_here>(shard_of(target), (*bond)->tying);
  return {};
}

}  // namespace weft::detail
