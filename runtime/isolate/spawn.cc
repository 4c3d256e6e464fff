#include "weft/runtime/isolate/spawn.h"

namespace weft::detail {

Result<> call_on_shard(unsigned shard, const std::function<void()>& job, Site site) {
  step(Action::spawn, nullptr, site);
  blocking_fiber(site);
  if (!attached_thread()->scheduler->provide_worker(shard)) return failure(Error::no_such_shard);
  call_on_worker(shard, job, "to spawn an isolate", site);
  return {};
}

Result<Envelope*> envelope_for_shard(Shards& shards, unsigned shard, Envelope::Size size) {
  if (shards.scheduler().wind_down().is_cancelling()) return failure(Error::cancelled);
  if (!shards.scheduler().provide_worker(shard)) return failure(Error::no_such_shard);
  Envelope* envelope = shards.take_envelope(shards.calling_shard(), size);
  if (envelope == nullptr) return failure(Error::pool_exhausted);
  return envelope;
}

}  // namespace weft::detail
