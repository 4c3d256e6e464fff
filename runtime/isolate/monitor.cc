#include "weft/runtime/isolate/monitor.h"

namespace weft {
namespace detail {
namespace {

void tell(Bond& bond, const Obituary& news) {
  if (bond.outlive(news)) bond.announce_end();
}

void tie_here(Bond& bond) {
  const Arena& arena = Shard::current()->arena_for(bond.target);
  if (Slot* slot = arena.find(bond.target)) return bond.tie(*slot);
  Slot* lingering = arena.find_lingering(bond.target);
  if (lingering == nullptr) return tell(bond, {});
  if (!bond.outlive({})) return;
  bond.at_target = {.envelope = &bond, .kind = Claim::Kind::bond_target};
  lingering->claims.push_back(bond.at_target);
}

void tie_to_isolate(Shard& shard, Bond& bond) {
  if (shard.all().find_arena(bond.target) == nullptr) return tell(bond, {});
  bond.run_on<tie_here>(shard_of(bond.target), bond.tying);
}

// Whatever a fiber throws is reported when its last reference goes, unless that was collected.
class UnheardFiber final : public Unheard {
 public:
  explicit UnheardFiber(FiberRecord& fiber)
      : record_(fiber), reference_((add_reference(fiber), fiber)) {}

  void hear() override { ResultSlot<KeptThrown>::in(record_).collected = true; }

 private:
  FiberRecord& record_;
  Fiber<> reference_;
};

Obituary obituary_of(FiberRecord& fiber) try {
  if (fiber.state == FiberRecord::State::returned) return {{.exit = Exit::finished}};
  if (fiber.state != FiberRecord::State::threw) return {{.exit = Exit::stopped}};
  std::rethrow_exception(ResultSlot<KeptThrown>::in(fiber).exception);
} catch (...) {
  if (is_cancellation(std::current_exception())) return {{.exit = Exit::stopped}};
  return {{.exit = Exit::crashed, .reason = describe_current_exception()},
          std::make_shared<UnheardFiber>(fiber)};
}

void hear_of_fiber(Bond& bond) {
  FiberRecord& fiber = *bond.watched_fiber;
  tell(bond, obituary_of(fiber));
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
  Bond* bond = shard.bonds->take(Bond::Purpose::monitor, target.bits(), {});
  Envelope* notice = bond != nullptr ? take_notice(shard, *bond, on_end) : nullptr;
  if (notice == nullptr) return failure(Error::pool_exhausted);
  static_assert(Envelope::kSizeFor<Obituary> == Envelope::Size::small);
  bond->outlet.value = &notice->enclose(Obituary{{.isolate = target, .tag = tag}});
  expect_outcome(*bond, turn, *notice, {});
  const MonitorId id{shard.bonds->records.offset_of(*bond), bond->serial = shard.next_serial()};
  fiber != nullptr ? tie_to_fiber(shard, *bond, *fiber, site) : tie_to_isolate(shard, *bond);
  return id;
}

Bond* start_monitor(Shard& shard, FiberRecord& fiber, Obituary& news) {
  Bond* bond = shard.bonds->take(Bond::Purpose::monitor, news.ended.isolate.bits(), {&news});
  if (bond == nullptr) return nullptr;
  bond->fiber = fiber.next_wake();
  tie_to_isolate(shard, *bond);
  return bond;
}

void drop_obituary(Obituary& news) {
  if (this_thread().scheduler->wind_down().is_cancelling()) news.hear();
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
  Obituary news{{.isolate = target}};
  Shard* shard = Shard::current(site);
  if (shard == nullptr) return news.hear();
  Bond* bond = start_monitor(*shard, self, news);
  if (bond == nullptr) return failure(Error::pool_exhausted);
  const Result<> waited =
      await_outcome(*bond, WaitReason::plain("for an isolate's end", site), deadline);
  if (!waited) return failure(waited.error());
  return news.hear();
}

}  // namespace weft
