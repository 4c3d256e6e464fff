#include "weft/runtime/isolate/claims.h"

namespace weft::detail {

void release_claims(Arena& arena, Slot& slot) {
  answer_watches(arena, slot, true);
  for (Claim* next = slot.claims.front(); next != nullptr;) {
    const Claim& claim = *std::exchange(next, next->next);
    if (claim.kind == Claim::Kind::timer) {
      cancel_timer(arena, slot, static_cast<Alarm&>(*claim.envelope));
    } else {
      static_cast<StagedOperation&>(*claim.envelope).request->cancel();
    }
  }
}

}  // namespace weft::detail
