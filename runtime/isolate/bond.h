// What ties a waiter to an isolate until one outcome settles it: a call, or a monitor.
//
// The reply, the isolate's end, the deadline and the waiter's own end all race to settle it, and
// only the winner writes the outcome. The waiter and the target may be on different shards, and a
// Call may be anywhere, so each of the three holds a reference.
#pragma once

#include "weft/runtime/fiber/door.h"
#include "weft/runtime/fiber/end_watcher.h"
#include "weft/runtime/isolate/slot.h"

namespace weft::detail {

class BondPool;
class Shard;
class Turn;

// Where the waiter wants the outcome. It is there already, as a failure.
struct Outlet {
  void* value;             // A call's Result, or a monitor's Ended.
  std::error_code* error;  // That Result's. Null for a monitor.
};

struct Bond : Envelope {
  enum class State : std::uint8_t { open, settled, written };

  struct Errand : Parcel {
    Bond* bond;
  };

  // Makes `errand` a parcel that calls `kRun`.
  template <void (*kRun)(Bond&)>
  Parcel& as_parcel(Errand& errand) {
    return errand = {{nullptr, [](Parcel& opened) { kRun(*static_cast<Errand&>(opened).bond); }},
                     this};
  }

  // Whoever gets true must call conclude(), unless it is the waiter. Relaxed: conclude() orders the
  // outcome.
  bool settle() {
    State expected = State::open;
    return state.compare_exchange(expected, State::settled, std::memory_order_relaxed);
  }
  // Tells the waiter that the outcome has been written.
  void conclude();
  void release(const void* calling_shard = this_thread().shard);
  bool is_call() const { return outlet.error != nullptr; }

  // On the target's shard.
  void tie(Slot& target_slot);
  // The target has ended, and has let go of the claim. Returns true for a monitor that will hear of
  // it: announce_end() must follow, once the target has been destroyed.
  bool outlive(Exit exit, std::string_view reason);
  void announce_end();
  // From any thread, for one that is settled: takes it off its target, and releases.
  void untie_and_release();

  BondPool* home;
  InternalAtomic<State> state;
  InternalAtomic<std::uint8_t> references;
  bool has_reply;
  Outlet outlet;
  Errand tying;
  Errand untying;
  Errand returning;

  // The target's shard owns these. `target` is its id.
  Slot* tied_to;
  Claim at_target;

  // The waiter is a fiber, or else the isolate `sender`, which gets `notice`.
  WakeTicket fiber;
  Envelope* notice;
  Claim at_waiter;
  Timer timer;
  std::uint64_t serial;  // A monitor's, while it can be cancelled.
  EndWatcher joiner;     // If its target is a fiber, which is then `watched_fiber`.
  FiberRecord* watched_fiber;
};

// One shard's bonds. It outlives its runtime for as long as a Call does.
class BondPool {
 public:
  struct Retire {
    void operator()(BondPool* pool) const;
  };
  using Owner = std::unique_ptr<BondPool, Retire>;

  BondPool(Shard& owner, std::shared_ptr<Door> runtimes)
      : shard(owner), door(std::move(runtimes)) {}

  // On its shard. Null if all are out.
  Bond* take(std::uint64_t target, Outlet outlet, std::uint8_t references);

  Shard& shard;
  std::shared_ptr<Door> door;
  EnvelopePool records;
  std::atomic<std::uint64_t> late_replies = 0;

 private:
  BondPool* next_retired_ = nullptr;
};

// The waiter's side. Each of these releases the waiter's reference in the end.

// Parks the running fiber, which has left its ticket in the bond. Fails if it gave up first.
Result<> await_outcome(Bond& bond, WaitReason reason, Deadline deadline);
// For the isolate whose turn it is, before anyone else knows of the bond.
void expect_outcome(Bond& bond, Turn& turn, Envelope& notice, Deadline deadline);
// That isolate has ended, or cancels its monitor.
void forget_outcome(Bond& bond, Slot& waiter);

}  // namespace weft::detail
