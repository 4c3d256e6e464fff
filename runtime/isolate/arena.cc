#include "weft/runtime/isolate/arena.h"

#include <bit>
#include <optional>

#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/shard.h"

namespace weft::detail {
namespace {

constexpr std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

[[gnu::cold]] Next crash_on_exception() { return crash(describe_current_exception()); }

}  // namespace

// Nothing may block inside one. They nest, because a handler's spawn runs the child's init.
class Arena::TurnScope {
 public:
  explicit TurnScope(Arena& arena)
      : thread_(*attached_thread()),
        shard_(arena.shard_),
        outer_turn_(std::exchange(shard_.turn, &turn)),
        outer_isolate_(thread_.isolate),
        fiber_(std::exchange(thread_.fiber, nullptr)) {
    turn.arena = &arena;
  }
  TurnScope(const TurnScope&) = delete;
  TurnScope& operator=(const TurnScope&) = delete;
  ~TurnScope() {
    shard_.turn = outer_turn_;
    thread_.isolate = outer_isolate_;
    thread_.fiber = fiber_;
  }

  void give_to(Slot& slot) { thread_.isolate = turn.slot = &slot; }

  Turn turn;

 private:
  ThreadState& thread_;
  Shard& shard_;
  Turn* outer_turn_;
  Task* outer_isolate_;
  Task* fiber_;
};

Arena::Arena(Shard& shard, Worker& worker, unsigned type_index, const IsolateSpec::Entry& entry)
    : slot_count_(entry.options.slots),
      slot_mask_(std::bit_ceil(slot_count_) - 1),
      type_(*entry.type),
      worker_(worker),
      shard_(shard),
      mailbox_capacity_(entry.options.mailbox_capacity),
      address_(type_index << kShardBits | worker.index()),
      isolate_offset_(round_up(sizeof(Slot), type_.alignment)),
      reserved_count_(entry.options.reserved_messages) {
  stride_ = round_up(isolate_offset_ + type_.size, std::max(type_.alignment, alignof(Slot)));
  run = run_turns;
  turns_per_tick = entry.options.turns_per_tick;
}

Result<> Arena::reserve() {
  if (Result<> reserved = memory_.reserve(slot_count_ * stride_); !reserved) return reserved;
  slots_ = memory_.data();
  return reserved_messages_.reserve(&shard_, reserved_count_);
}

[[gnu::always_inline]] inline Slot* Arena::take_slot() {
  if (free_slots_ != nullptr)
    return std::exchange(free_slots_, static_cast<Slot*>(free_slots_->next));
  const std::size_t index = memory_.used() / stride_;
  std::byte* fresh = memory_.extend(stride_);
  if (fresh == nullptr) return nullptr;
  auto* slot = new (fresh) Slot;
  // Generations start at 1, so that no id matches untouched memory.
  slot->admission.store((slot_mask_ + 1 + index) << kAddressBits, std::memory_order_relaxed);
  return slot;
}

// A plain store will do. If a sender's compare-exchange came first, its message arrives with the
// old id and is dropped; if not, that fails.
[[gnu::always_inline]] inline void Arena::retire_id(Slot& slot) {
  const std::uint64_t now = slot.read_admission() & ~kAddressMask;
  const std::uint64_t next = now + ((slot_mask_ + 1) << kAddressBits);
  // Rather than wrap round and honour old ids, the slot goes out of use.
  slot.admission.store(next > now ? next : 0, std::memory_order_relaxed);
}

[[gnu::always_inline]] inline void Arena::free_slot(Slot& slot) {
  const bool was_built = (std::exchange(slot.flags, 0) & Slot::kLive) != 0;
  if (was_built && type_.destroy != nullptr) type_.destroy(isolate_in(slot));
  slot.local_mail = 0;
  slot.pending_operations = 0;
  --occupied_;
  if (slot.read_admission() != 0) slot.next = std::exchange(free_slots_, &slot);
}

[[gnu::always_inline]] inline Next Arena::check_contract(const Slot& slot, const Turn& turn,
                                                         Next next) const {
  if (next == Next::wait_io || next == Next::wait_io_or_message) {
    if (slot.pending_operations == 0)
      return crash("contract violation: it waits for I/O, and none is pending");
  } else if (next != Next::crash && !turn.staged.empty()) {
    return crash("contract violation: it staged I/O, and does not wait for it");
  } else if (next == Next::yield && type_.resume == nullptr) {
    return crash("contract violation: it yields, and has no on(weft::Resume)");
  }
  return next;
}

// Acts on what a handler returned. Returns false if the isolate crashed.
[[gnu::always_inline]] inline bool Arena::settle(Slot& slot, Turn& turn, Next next) {
  if (next != Next::wait_message || !turn.staged.empty()) {
    next = check_contract(slot, turn, next);
    if (next == Next::done || next == Next::crash) {
      end(slot, turn, next);
      return next == Next::done;
    }
    while (Claim* staged = turn.staged.pop_front()) commit_operation(worker_, slot, *staged);
    if (next == Next::yield && (slot.flags & Slot::kResumeNow) == 0)
      slot.flags |= Slot::kResumeSoon;
  }
  const bool io_only = next == Next::wait_io;
  slot.flags = (slot.flags & ~(Slot::kScheduled | Slot::kIoOnly)) | (io_only ? Slot::kIoOnly : 0);
  const bool has_work =
      io_only ? slot.mailbox.has_completion()
              : !slot.mailbox.empty() || (slot.flags & (Slot::kResumeSoon | Slot::kResumeNow)) != 0;
  if (has_work) schedule(slot);
  return true;
}

Result<std::uint64_t> Arena::spawn(Construct construct, void* argument, Site site) {
  Slot* slot = take_slot();
  if (slot == nullptr) [[unlikely]]
    return failure(Error::arena_full);
  ++occupied_;
  if (hooks.observer != nullptr) [[unlikely]]
    hooks.observer->task_created(*slot, {.type = type_.name}, site);
  const std::uint64_t id = id_of(*slot);
  TurnScope scope(*this);
  scope.give_to(*slot);
  slot->flags = Slot::kScheduled;
  Next next = wait_message;
  try {
    construct(isolate_in(*slot), argument);
    slot->flags |= Slot::kLive;
    if (type_.init != nullptr) next = type_.init(isolate_in(*slot));
  } catch (...) {
    next = crash_on_exception();
  }
  if (!settle(*slot, scope.turn, next)) [[unlikely]]
    return failure(Error::init_failed);
  return id;
}

[[gnu::always_inline]] inline Next Arena::handle_mail(Slot& slot, Turn& turn) {
  Envelope& envelope = slot.mailbox.pop_front();
  if (envelope.kind == Envelope::Kind::local) [[likely]] {
    --slot.local_mail;
  } else if (envelope.kind == Envelope::Kind::remote) {
    slot.admission.fetch_sub(1, std::memory_order_relaxed);
  } else if (envelope.kind == Envelope::Kind::completion) {
    --slot.pending_operations;
  } else if (envelope.kind == Envelope::Kind::timer) {
    spend_timer(envelope);
  }
  if ((slot.flags & Slot::kWatched) != 0) [[unlikely]]
    answer_watches(*this, slot);
  turn.sender = envelope.sender;
  Next next{};
  try {
    next = envelope.handler(envelope, isolate_in(slot));
  } catch (...) {
    next = crash_on_exception();
  }
  EnvelopePool::give_back(envelope, &shard_);
  return next;
}

[[gnu::always_inline]] inline Next Arena::take_turn(Slot& slot, Turn& turn) {
  constexpr std::uint8_t kResume = Slot::kResumeSoon | Slot::kResumeNow;
  if ((slot.flags & (kResume | Slot::kKilled)) == 0) [[likely]]
    return handle_mail(slot, turn);
  if ((slot.flags & Slot::kKilled) != 0) return done;
  if ((slot.flags & Slot::kIoOnly) != 0) return handle_mail(slot, turn);
  if ((slot.flags & Slot::kResumeSoon) != 0 && !slot.mailbox.empty()) {
    slot.flags = (slot.flags & ~kResume) | Slot::kResumeNow;
    return handle_mail(slot, turn);
  }
  slot.flags &= ~kResume;
  turn.sender = IsolateId().bits();
  try {
    return type_.resume(isolate_in(slot));
  } catch (...) {
    return crash_on_exception();
  }
}

void Arena::run_turns(Lane& lane, unsigned turns) {
  auto& arena = static_cast<Arena&>(lane);
  attached_thread()->shard = &arena.shard_;
  TurnScope scope(arena);
  for (; turns != 0 && !lane.empty() && !arena.worker_.is_stopping(); --turns) {
    auto& slot = static_cast<Slot&>(*lane.pop_front());
    scope.give_to(slot);
    arena.settle(slot, scope.turn, arena.take_turn(slot, scope.turn));
  }
}

void Arena::accept_completion(Slot& slot, Envelope& envelope) {
  if (Slot::admits(slot.read_admission(), envelope.target)) {
    slot.mailbox.push_completion(envelope);
    if ((slot.flags & Slot::kScheduled) == 0) schedule(slot);
    return;
  }
  shard_.discard(envelope);
  if (slot.claims.empty()) free_slot(slot);
}

void Arena::end(Slot& slot, Turn& turn, Next how) {
  const std::uint64_t id = id_of(slot);
  // Taken now, since destructors may spawn isolates that crash too.
  std::optional<Crash> crashed;
  if (how == Next::crash) [[unlikely]]
    crashed = shard_.describe_crash(id, type_);
  turn.slot = nullptr;  // What runs from here on is no handler.
  retire_id(slot);
  while (Claim* staged = turn.staged.pop_front()) unstage_operation(shard_, *staged);
  if (!slot.claims.empty()) release_claims(*this, slot);
  while (!slot.mailbox.empty()) shard_.discard(slot.mailbox.pop_front());
  // The kernel may still be using its buffers and sockets.
  if (slot.claims.empty()) free_slot(slot);
  if (crashed) [[unlikely]]
    shard_.report(*crashed);
}

void Arena::kill_all() {
  for (std::size_t offset = 0; offset < memory_.used(); offset += stride_) {
    Slot& slot = *std::launder(reinterpret_cast<Slot*>(slots_ + offset));
    if ((slot.flags & Slot::kLive) == 0) continue;
    slot.flags |= Slot::kKilled;
    // One that has ended, and waits for its I/O, still counts as scheduled.
    if ((slot.flags & Slot::kScheduled) == 0) schedule(slot);
  }
}

}  // namespace weft::detail
