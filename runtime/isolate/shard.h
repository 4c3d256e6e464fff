// One worker's isolates.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "weft/runtime/isolate/arena.h"
#include "weft/runtime/isolate/bond.h"

namespace weft::detail {

class Shards;

// The reason of a crash that the simulator brings about. Nobody need hear of it.
inline constexpr std::string_view kInjectedCrash = "a crash injected by the simulator";

struct MessagePools {
  [[nodiscard]] Result<> reserve(const void* owner, const IsolateSpec& spec) {
    const Result<> reserved = small.reserve(owner, spec.messages);
    return reserved ? large.reserve(owner, spec.large_messages, kLargeEnvelope) : reserved;
  }
  [[gnu::always_inline]] EnvelopePool& of(Envelope::Size size) {
    return size == Envelope::Size::small ? small : large;
  }

  EnvelopePool small;
  EnvelopePool large;
};

// Only its worker calls it, unless stated.
class Shard {
 public:
  Shard(Shards& all, Worker& worker);
  [[nodiscard]] Result<> reserve(const IsolateSpec& spec);

  // The calling worker's, or null if its runtime has no isolates. Traps outside the pool.
  [[gnu::always_inline]] static Shard* current(Site site = {}) { return of(this_thread(), site); }
  [[gnu::always_inline]] static Shard* of(const ThreadState& calling_thread, Site site) {
    if (calling_thread.shard == nullptr) [[unlikely]] {
      return find_current(site);
    }
    return calling_thread.shard;
  }

  // Any thread may call these.
  unsigned index() const { return index_; }
  Worker& worker() const { return worker_; }
  Shards& all() const { return all_; }
  [[gnu::always_inline]] Arena& arena_for(std::uint64_t id) const { return *arenas_[type_of(id)]; }
  const std::vector<std::unique_ptr<Arena>>& arenas() const { return arenas_; }
  std::uint64_t dropped_messages() const {
    return dropped_messages_.load(std::memory_order_relaxed);
  }

  // Null if the spec lacks T.
  template <class T>
  [[gnu::always_inline]] Arena* arena_of() const {
    const unsigned number = type_number<T>.load(std::memory_order_relaxed);
    return number < arenas_by_number_.size() ? arenas_by_number_[number] : nullptr;
  }

  // What the target's worker does with an envelope that has its room.
  static void receive(Parcel& parcel);
  // Destroys a message that will not be handled.
  void discard(Envelope& envelope);

  Crash describe_crash(std::uint64_t id, const IsolateType& type);
  // What the monitors of that isolate are to hear.
  Obituary obituary_of(const Crash& crash) const;
  void call_on_crash(const Crash& crash) const;

  // Gives Shutdown to every isolate that no supervisor will.
  void drain();

  // Between runs: ends every isolate during the next one. Returns false if there is nothing to do.
  bool close();
  // Ends every isolate at its next turn.
  void close_now();

  // Never 0, and unlike any other shard's.
  std::uint64_t next_serial() { return ++serials_ << kShardBits | index_; }

  MessagePools messages;
  EnvelopePool timers;
  EnvelopePool operations;
  EnvelopePool notices;
  BondPool::Owner bonds;
  Region scratch;
  std::string crash_reason;

 private:
  static Shard* find_current(Site site);

  std::atomic<std::uint64_t> dropped_messages_ = 0;
  Parcel closing_{};
  std::uint64_t serials_ = 0;

  alignas(64) Shards& all_;
  Worker& worker_;
  unsigned index_;
  std::vector<Arena*> arenas_by_number_;
  std::vector<std::unique_ptr<Arena>> arenas_;
};

}  // namespace weft::detail
