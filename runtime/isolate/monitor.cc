#include "weft/runtime/isolate/monitor.h"

namespace weft {
namespace detail {
namespace {

constexpr std::uint8_t kWaiterAndTarget = 2;

void tell(Bond& bond, Exit exit, std::string_view reason = "") {
  if (bond.outlive(exit, reason)) bond.announce_end();
}

void tie_here(Bond& bond) {
  Slot* slot = Shard::current()->arena_for(bond.target).find(bond.target);
  slot != nullptr ? bond.tie(*slot) : tell(bond, Exit::unknown);
}

void tie_to_isolate(Shard& shard, Bond& bond) {
  if (shard.all().find_arena(bond.target) == nullptr) return tell(bond, Exit::unknown);
  if (shard_of(bond.target) == shard.index()) return tie_here(bond);
  shard.all().scheduler().post(bond.as_parcel<tie_here>(bond.tying), shard_of(bond.target));
}

void hear_of_fiber(Bond& bond) {
  FiberRecord& fiber = *bond.watched_fiber;
  Exit exit = fiber.state == FiberRecord::State::returned ? Exit::finished : Exit::stopped;
  std::string reason;
  const bool is_wanted = bond.state.load(std::memory_order_relaxed) == Bond::State::open;
  if (is_wanted && fiber.state == FiberRecord::State::threw) try {
      std::ignore = collect_failure(fiber);
    } catch (...) {
      if (!is_cancellation(std::current_exception())) {
        exit = Exit::crashed;
        reason = describe_current_exception();
      }
    }
  tell(bond, exit, reason);
  drop_reference(fiber);
}

void tie_to_fiber(Shard& shard, Bond& bond, FiberRecord& fiber, Site site) {
  const Scheduler* owner = fiber.scheduler.load(std::memory_order_relaxed);
  if (owner != nullptr && owner != &shard.all().scheduler()) {
    trap("an isolate can monitor only the fibers of its own runtime", site);
  }
  add_reference(fiber);
  bond.watched_fiber = &fiber;
  bond.joiner.parcel = &bond.as_parcel<hear_of_fiber>(bond.tying);
  bond.joiner.worker = shard.index();
  if (!start_watching(fiber, bond.joiner)) hear_of_fiber(bond);
}

}  // namespace

Result<MonitorId> start_monitor(const void* self, Envelope::Handler on_end, IsolateId target,
                                FiberRecord* fiber, std::uint64_t tag, Site site) {
  Turn& turn = turn_of(self, "monitor()", site);
  step(Action::monitor, static_cast<Task*>(fiber), site);
  Shard& shard = turn.arena.shard();
  Envelope* notice = shard.watches.take();
  if (notice == nullptr) return failure(Error::pool_exhausted);
  Ended& ended = notice->enclose(Ended{.isolate = target, .tag = tag});
  Bond* bond = shard.bonds->take(target.bits(), {&ended, nullptr}, kWaiterAndTarget);
  if (bond == nullptr) {
    std::destroy_at(&ended);
    return EnvelopePool::give_back(*notice, &shard), failure(Error::pool_exhausted);
  }
  notice->handler = on_end;
  expect_outcome(*bond, turn, *notice, {});
  const MonitorId id{shard.bonds->records.offset_of(*bond), bond->serial = shard.next_serial()};
  fiber != nullptr ? tie_to_fiber(shard, *bond, *fiber, site) : tie_to_isolate(shard, *bond);
  return id;
}

Bond* start_monitor(Shard& shard, FiberRecord& fiber, Ended& ended) {
  Bond* bond = shard.bonds->take(ended.isolate.bits(), {&ended, nullptr}, kWaiterAndTarget);
  if (bond == nullptr) return nullptr;
  bond->fiber = fiber.next_wake();
  tie_to_isolate(shard, *bond);
  return bond;
}

}  // namespace detail

using namespace detail;

bool cancel_monitor(MonitorId monitor, Site site) {
  const Turn& turn = Turn::current("cancel_monitor()", site);
  step(Action::cancel, nullptr, site);
  auto* bond = static_cast<Bond*>(turn.arena.shard().bonds->records.at(monitor.place));
  if (monitor.serial == 0 || bond == nullptr || bond->serial != monitor.serial) return false;
  if (bond->sender != turn.self) trap("an isolate can cancel only its own monitors", site);
  forget_outcome(*bond, turn.slot());
  return true;
}

Result<Ended> await_end(IsolateId target, Deadline deadline, Site site) {
  step(Action::monitor, nullptr, site);
  FiberRecord& self = blocking_fiber(site);
  if (self.is_cancelled()) return refuse_cancelled();
  Ended ended{.isolate = target};
  Shard* shard = Shard::current(site);
  if (shard == nullptr) return ended;
  Bond* bond = start_monitor(*shard, self, ended);
  if (bond == nullptr) return failure(Error::pool_exhausted);
  const Result<> waited =
      await_outcome(*bond, WaitReason::plain("for an isolate's end", site), deadline);
  if (!waited) return failure(waited.error());
  return ended;
}

}  // namespace weft
