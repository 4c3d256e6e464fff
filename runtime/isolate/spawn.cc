#include "weft/runtime/isolate/spawn.h"

namespace weft::detail {
namespace {

bool has_shard(Scheduler& scheduler, unsigned shard) {
  return shard < kMostWorkers && shard < scheduler.grow_to(shard + 1);
}

}  // namespace

Result<> call_on_shard(unsigned shard, void (*job)(void*), void* argument, Site site) {
  step(Action::spawn, nullptr, site);
  FiberRecord& self = blocking_fiber(site);
  const ThreadState& thread = *attached_thread();
  if (!has_shard(*thread.scheduler, shard)) return failure(Error::no_such_shard);
  if (shard == thread.worker->index()) return job(argument), Result<>();

  struct Errand : Parcel {
    void (*job)(void*);
    void* argument;
    WakeTicket caller;
  };
  const auto open = [](Parcel& parcel) {
    const auto& call = static_cast<Errand&>(parcel);
    call.job(call.argument);
    wake(call.caller);
  };
  Errand call{{nullptr, open}, job, argument, self.next_wake()};
  thread.scheduler->post(call, shard);
  park(self, {[](const void*) { return std::string("to spawn an isolate"); }, nullptr, site},
       Cancellable::no);
  return {};
}

Result<Envelope*> envelope_for_shard(Shards& shards, unsigned shard) {
  if (shards.scheduler().is_closing()) return failure(Error::cancelled);
  if (!has_shard(shards.scheduler(), shard)) return failure(Error::no_such_shard);
  Envelope* envelope = shards.take_envelope(shards.calling_shard());
  if (envelope == nullptr) return failure(Error::pool_exhausted);
  return envelope;
}

}  // namespace weft::detail
