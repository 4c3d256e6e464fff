// One worker's isolates.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "weft/runtime/isolate/arena.h"

namespace weft::detail {

class Shards;

// Only its worker calls it, unless stated.
class Shard {
 public:
  Shard(Shards& all, Worker& worker);
  [[nodiscard]] Result<> reserve(const IsolateSpec& spec);

  // The calling worker's, or null if its runtime has no isolates. Traps outside the pool.
  [[gnu::always_inline]] static Shard* current(Site site = {}) {
    const ThreadState* thread = attached_thread();
    return thread != nullptr && thread->shard != nullptr ? thread->shard : find_current(site);
  }

  // The calling handler's turn. Traps, naming `call`, if there is none.
  static Turn& current_turn(const char* call, Site site);

  // Any thread may call these.
  unsigned index() const { return index_; }
  Worker& worker() const { return worker_; }
  Shards& all() const { return all_; }
  // Null unless `id` has a type of this runtime's, and that is `type`.
  [[gnu::always_inline]] Arena* arena_for(std::uint64_t id, const std::type_info& type) const {
    if (type_of(id) >= arena_count_) return nullptr;
    Arena& arena = arena_for(id);
    return *arena.type().name == type ? &arena : nullptr;
  }
  [[gnu::always_inline]] Arena& arena_for(std::uint64_t id) const { return *arenas_[type_of(id)]; }
  std::uint64_t dropped_messages() const {
    return dropped_messages_.load(std::memory_order_relaxed);
  }

  Result<std::uint64_t> spawn(unsigned type_number, Arena::Construct construct, void* argument,
                              Site site);

  // The id of the isolate whose handler is running, or the empty one.
  [[gnu::always_inline]] std::uint64_t current_id() const {
    return turn != nullptr && turn->slot != nullptr ? turn->arena->id_of(*turn->slot)
                                                    : IsolateId().bits();
  }

  // Gets an envelope that has its room to its target, on any shard.
  void route(Envelope& envelope);
  // What the target's worker does with it.
  static void receive(Parcel& parcel);
  // Destroys a message that will not be handled.
  void discard(Envelope& envelope);

  Crash describe_crash(std::uint64_t id, const IsolateType& type);
  void report(const Crash& crash) const;

  // Between runs: ends every isolate during the next one. Returns false if there is nothing to do.
  bool close();

  alignas(64) Turn* turn = nullptr;
  EnvelopePool messages;
  EnvelopePool timers;
  EnvelopePool operations;
  std::uint64_t timers_set = 0;
  std::string crash_reason;

 private:
  [[gnu::cold]] static Shard* find_current(Site site);

  std::atomic<std::uint64_t> dropped_messages_ = 0;
  Parcel closing_{};

  alignas(64) Shards& all_;
  Worker& worker_;
  unsigned index_;
  unsigned arena_count_ = 0;
  std::vector<std::unique_ptr<Arena>> arenas_;
};

}  // namespace weft::detail
