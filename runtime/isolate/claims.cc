#include "weft/runtime/isolate/claims.h"

namespace weft::detail {

bool awaits_reply(const Slot& slot) {
  for (const Claim* claim = slot.claims.back(); claim != nullptr;
       claim = slot.claims.before(*claim)) {
    if (claim->kind != Claim::Kind::bond_waiter) continue;
    if (static_cast<const Bond*>(claim->envelope)->is_call()) return true;
  }
  if (!slot.mailbox.has_urgent()) return false;
  for (const Envelope* each = &slot.mailbox.front();; each = static_cast<Envelope*>(each->next)) {
    if (each->kind == Envelope::Kind::reply) return true;
    if (each == slot.mailbox.front().last_urgent) return false;
  }
}

void release_claims(Arena& arena, Slot& slot, const Obituary& news) {
  List<Claim> kept;
  // Always from the front, since the destructor of a message may remove any other.
  while (Claim* claim = slot.claims.front()) {
    Envelope& owner = *claim->envelope;
    if (claim->kind == Claim::Kind::timer) {
      cancel_timer(arena, slot, static_cast<Alarm&>(owner));
    } else if (claim->kind == Claim::Kind::bond_waiter) {
      forget_outcome(static_cast<Bond&>(owner), slot);
    } else if (claim->kind == Claim::Kind::operation) {
      kept.push_front(*slot.claims.pop_front());
      static_cast<StagedOperation&>(owner).request->cancel();
    } else if (slot.claims.pop_front(); static_cast<Bond&>(owner).outlive(news)) {
      kept.push_back(*claim);
    }
  }
  slot.claims = kept;
}

}  // namespace weft::detail
