#include "weft/runtime/isolate/shard.h"

#include <algorithm>

#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/shards.h"

namespace weft {
namespace detail {
namespace {

class UnheardIsolate final : public Unheard {
 public:
  explicit UnheardIsolate(const Crash& crash)
      : message_("an isolate of type " + crash.type + " crashed: " + crash.reason) {}
  ~UnheardIsolate() override {
    if (!is_heard_) report_unhandled(message_);
  }

  void hear() override { is_heard_ = true; }

 private:
  std::string message_;
  std::atomic<bool> is_heard_ = false;
};

}  // namespace

Shard::Shard(Shards& all, Worker& worker)
    : bonds(new BondPool(*this, all.scheduler().door())),
      all_(all),
      worker_(worker),
      index_(worker.index()) {}

Result<> Shard::reserve(const IsolateSpec& spec) {
  Result<> reserved = messages.reserve(this, spec);
  if (reserved) reserved = timers.reserve(this, spec.timers, sizeof(Alarm));
  if (reserved) reserved = operations.reserve(this, spec.operations, sizeof(StagedOperation));
  if (reserved) reserved = notices.reserve(this, spec.waits);
  if (reserved) reserved = bonds->records.reserve(this, spec.waits, sizeof(Bond));
  if (reserved) reserved = scratch.reserve(spec.scratch_bytes);
  for (std::size_t index = 0; reserved && index < spec.types.size(); ++index) {
    Arena& arena = *arenas_.emplace_back(std::make_unique<Arena>(*this, index, spec.types[index]));
    const std::size_t number = arena.type().number->load(std::memory_order_relaxed);
    arenas_by_number_.resize(std::max(number + 1, arenas_by_number_.size()));
    arenas_by_number_[number] = &arena;
    reserved = arena.reserve();
  }
  return reserved;
}

Shard* Shard::find_current(Site site) {
  ThreadState& thread = this_thread();
  if (thread.worker == nullptr) {
    trap("this call needs a fiber or an isolate; from outside, use weft::Isolates", site);
  }
  const auto* shards = static_cast<Shards*>(thread.scheduler->extension());
  return thread.shard = shards != nullptr ? shards->find(thread.worker->index()) : nullptr;
}

void Shard::receive(Parcel& parcel) {
  auto& envelope = static_cast<Envelope&>(parcel);
  Shard& shard = *current();
  Arena& arena = shard.arena_for(envelope.target);
  if (Slot* slot = arena.find(envelope.target)) return arena.accept(*slot, envelope);
  shard.discard(envelope);
}

void Shard::discard(Envelope& envelope) {
  if (envelope.kind <= Envelope::Kind::remote) {
    dropped_messages_.fetch_add(1, std::memory_order_relaxed);
  }
  if (envelope.kind == Envelope::Kind::timer) spend_timer(envelope);
  static_cast<void>(envelope.handler(envelope, nullptr));
  EnvelopePool::give_back(envelope, this);
}

Crash Shard::describe_crash(std::uint64_t id, const IsolateType& type) {
  worker_.count_crash();
  if (is_observed()) {
    const Payload payload = payload_of(crash_reason);
    hooks.observer->note(Action::crash, nullptr, {}, &payload);
  }
  return {IsolateId(IsolateId::Bits{id}), std::string(type.short_name()),
          std::exchange(crash_reason, {})};
}

Obituary Shard::obituary_of(const Crash& crash) const {
  return {{.exit = Exit::crashed, .reason = crash.reason},
          all_.spec().on_crash || crash.reason == kInjectedCrash
              ? nullptr
              : std::make_shared<UnheardIsolate>(crash)};
}

void Shard::call_on_crash(const Crash& crash) const {
  try {
    if (all_.spec().on_crash) all_.spec().on_crash(crash);
  } catch (...) {
    report_uncollected("on_crash", std::current_exception());
  }
}

void Shard::drain() {
  for (const auto& arena : arenas_) {
    arena->for_each_isolate([&](Slot& slot) { arena->tell_of_drain(slot); });
  }
}

void Shard::close_now() {
  const bool is_draining = all_.scheduler().wind_down().is_draining();
  for (const auto& arena : arenas_) {
    arena->for_each_isolate([&](Slot& slot) {
      if (is_draining) arena->ask_to_end(slot);  // Its supervisor may not have come to it.
      arena->kill(slot);
    });
  }
}

bool Shard::close() {
  if (!worker_.expects_work() && std::ranges::none_of(arenas_, &Arena::has_isolates)) return false;
  closing_.open = [](Parcel& /*parcel*/) { current()->close_now(); };
  all_.scheduler().post(closing_, index_);
  return true;
}

}  // namespace detail

Next crash(std::string_view reason) {
  detail::Turn::current("crash()", {}).arena.shard().crash_reason = reason;
  return Next::crash;
}

}  // namespace weft
