#include "weft/runtime/isolate/timer.h"

namespace weft {
namespace detail {
namespace {

void fire(void* target, std::uint64_t /*argument*/) {
  auto& alarm = *static_cast<Alarm*>(target);
  Arena& arena = Shard::current()->arena_for(alarm.target);
  Slot& slot = *arena.slot_for(alarm.target);
  slot.claims.remove(alarm.claim);
  alarm.claim.envelope = nullptr;
  arena.accept(slot, alarm);
}

}  // namespace

TimerId arm_alarm(Turn& turn, Alarm& alarm, Deadline when) {
  Shard& shard = turn.arena.shard();
  alarm.kind = Envelope::Kind::timer;
  alarm.target = turn.self;
  alarm.sender = IsolateId().bits();
  alarm.serial = shard.next_serial();
  alarm.claim = {.envelope = &alarm, .kind = Claim::Kind::timer};
  turn.slot().claims.push_back(alarm.claim);
  if (!when.is_never()) {
    alarm.timer.callback = {fire, &alarm, 0};
    const Section section(*attached_thread());
    shard.worker().arm(section.thread(), alarm.timer, when.time());
  }
  return {shard.timers.offset_of(alarm), alarm.serial};
}

void cancel_timer(Arena& arena, Slot& slot, Alarm& alarm) {
  if (alarm.claim.envelope != nullptr) {
    slot.claims.remove(alarm.claim);
    const Section section(*attached_thread());
    arena.shard().worker().cancel(section.thread(), alarm.timer);
  } else {
    slot.mailbox.remove(alarm);
  }
  arena.shard().discard(alarm);
}

}  // namespace detail

bool cancel_timer(TimerId timer, Site site) {
  using namespace detail;
  const Turn& turn = Turn::current("cancel_timer()", site);
  auto* alarm = static_cast<Alarm*>(turn.arena.shard().timers.at(timer.place));
  if (timer.serial == 0 || alarm == nullptr || alarm->serial != timer.serial) return false;
  if (alarm->target != turn.self) trap("an isolate can cancel only its own timers", site);
  cancel_timer(turn.arena, turn.slot(), *alarm);
  return true;
}

}  // namespace weft
