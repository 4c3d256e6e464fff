// What ties a waiter to an isolate until one outcome settles it: a call, a monitor, or a wait for
// room.
//
// The reply, the isolate's end, the deadline and the waiter's own end all race to settle it, and
// only the winner writes the outcome. The waiter and the target may be on different shards, and a
// Call may be anywhere, so each of the three holds a reference.
#pragma once

#include "weft/runtime/fiber/door.h"
#include "weft/runtime/fiber/end_watcher.h"
#include "weft/runtime/isolate/obituary.h"
#include "weft/runtime/isolate/slot.h"

namespace weft::detail {

class BondPool;
class Shard;
class Turn;

// Where the waiter wants the outcome. It is there already, as a failure.
struct Outlet {
  void* value;             // A call's Result, or a monitor's Obituary.
  std::error_code* error;  // That Result's.
};

struct Bond : Envelope {
  enum class Purpose : std::uint8_t { call, monitor, room };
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

  // Calls `kRun` on a shard: here and now, if that is the caller's.
  template <void (*kRun)(Bond&)>
  void run_on(unsigned shard, Errand& errand) {
    is_here(shard) ? kRun(*this) : post(as_parcel<kRun>(errand), shard);
  }
  bool is_here(unsigned shard) const;
  void post(Parcel& parcel, unsigned shard) const;

  // Whoever gets true must call conclude(), unless it is the waiter. Relaxed: conclude() orders the
  // outcome.
  bool settle() {
    State expected = State::open;
    return state.compare_exchange(expected, State::settled, std::memory_order_relaxed);
  }
  // Tells the waiter that the outcome has been written.
  void conclude();
  void release(const void* calling_shard = this_thread().shard);
  bool is_call() const { return purpose == Purpose::call; }

  // On the target's shard.
  void tie(Slot& target_slot);
  // These are for a bond that is not, or no longer, among its target's claims.
  // Concludes it as it stands, unless it has been settled, and releases.
  void let_go();
  // For a monitor. If it returns true, announce_end() must follow once the target is destroyed.
  bool outlive(const Obituary& news);
  void announce_end();
  // From any thread, for one that is settled: takes it off its target, and releases.
  void untie_and_release();

  BondPool* home;
  InternalAtomic<State> state;
  InternalAtomic<std::uint8_t> references;
  Purpose purpose;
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
  Bond* take(Bond::Purpose purpose, std::uint64_t target, Outlet outlet);
  // Between runs: one line for each isolate that can do nothing until its call is answered.
  std::string describe_waits() const;

  Shard& shard;
  std::shared_ptr<Door> door;
  EnvelopePool records;
  std::atomic<std::uint64_t> late_replies = 0;

 private:
  BondPool* next_retired_ = nullptr;
};

// The waiter's side, which ends in the release of its reference.

// Parks the running fiber, which has left its ticket in the bond. Fails if it gave up first.
Result<> await_outcome(Bond& bond, WaitReason reason, Deadline deadline);
// An envelope for the outcome. If there is none, it gives the bond back.
Envelope* take_notice(Shard& shard, Bond& bond, Envelope::Handler handler);
// For the isolate whose turn it is, before anyone else knows of the bond.
void expect_outcome(Bond& bond, Turn& turn, Envelope& notice, Deadline deadline);
// That isolate has ended, or cancels its monitor.
void forget_outcome(Bond& bond, Slot& waiter);

}  // namespace weft::detail
