#include "weft/runtime/isolate/post.h"

namespace weft::detail {
namespace {

// A fiber may have sent its last message from another worker, and that one must come first.
void receive_earlier_mail(const Shard& shard, const Slot& slot) {
  ThreadState& thread = this_thread();
  if (thread.fiber == nullptr || Slot::remote_mail(slot.read_admission()) == 0) return;
  const NoBlocking no_blocking(thread);  // Opening parcels may run user code.
  shard.worker().open_parcels();
}

Envelope* take_envelope(Shards& shards, Shard* caller, std::uint64_t target, Envelope::Size size) {
  Envelope* envelope = shards.take_envelope(caller, size);
  if (envelope != nullptr || caller == nullptr) return envelope;
  return caller->arena_for(target).reserved_messages().take();
}

Admission refusal(Shards& shards, Shard* caller, Envelope* taken, Error cause) {
  // An outside thread counts as no pool's owner.
  if (taken != nullptr) {
    EnvelopePool::give_back(*taken, caller != nullptr ? static_cast<void*>(caller) : &shards);
  }
  (caller != nullptr ? caller : shards.find(0))->worker().count_refusal(cause);
  return {.refusal = cause};
}

}  // namespace

Admission admit_slowly(Shards& shards, Shard* caller, std::uint64_t target,
                       const std::type_info& type, Envelope::Size size) {
  const Arena* arena = shards.find_arena(target, type);
  Slot* slot = arena != nullptr ? arena->slot_for(target) : nullptr;

  Envelope* envelope = nullptr;
  const auto refuse = [&](Error cause) { return refusal(shards, caller, envelope, cause); };
  if (slot == nullptr) return refuse(Error::stale_handle);
  const bool is_local = &arena->shard() == caller;
  if (is_local) receive_earlier_mail(*caller, *slot);

  for (std::uint64_t seen = slot->read_admission();;) {
    if (!Slot::admits(seen, target)) return refuse(Error::stale_handle);
    if ((is_local ? slot->local_mail : Slot::remote_mail(seen)) >= arena->mailbox_capacity()) {
      return refuse(Error::mailbox_full);
    }
    if (envelope == nullptr) envelope = take_envelope(shards, caller, target, size);
    if (envelope == nullptr) return refuse(Error::pool_exhausted);
    if (is_local) {
      ++slot->local_mail;
      break;
    }
    if (slot->admission.compare_exchange(seen, seen + 1, std::memory_order_relaxed)) break;
  }
  envelope->kind = is_local ? Envelope::Kind::local : Envelope::Kind::remote;
  envelope->target = target;
  envelope->sender = caller != nullptr ? Turn::current_id(this_thread()) : IsolateId().bits();
  return {envelope};
}

void dispatch_slowly(Shards& shards, Envelope& envelope) {
  if (envelope.kind == Envelope::Kind::local) return Shard::receive(envelope);
  envelope.open = Shard::receive;
  shards.scheduler().post(envelope, shard_of(envelope.target));
}

const Task* traced_target(const Shards* shards, std::uint64_t target, const std::type_info& type) {
  const Arena* arena = shards->find_arena(target, type);
  return arena != nullptr ? arena->find(target) : nullptr;
}

void trap_not_self(const char* call, Site site) {
  Turn::current(call, site);
  trap(std::string(call) + " takes the calling isolate itself, as *this", site);
}

}  // namespace weft::detail
