// What the runtime keeps for an isolate: 48 bytes, followed by the isolate itself.
#pragma once

#include <cstdint>

#include "weft/runtime/isolate/envelope.h"
#include "weft/runtime/platform/list.h"
#include "weft/runtime/platform/task.h"

namespace weft::detail {

// An envelope of the kind `timer`, which can leave a mailbox from anywhere in it.
struct Revocable : Envelope {
  Parcel* before;  // Unless it is at the front.
};

// A ring of envelopes, known by its newest.
class Mailbox {
 public:
  [[gnu::always_inline]] bool empty() const { return newest_ == nullptr; }
  Envelope& front() const { return static_cast<Envelope&>(*newest_->next); }

  [[gnu::always_inline]] void push_back(Envelope& envelope) {
    envelope.next = empty() ? &envelope : std::exchange(newest_->next, &envelope);
    newest_ = &envelope;
  }

  [[gnu::always_inline]] Envelope& pop_front() { return remove_after(*newest_); }

  // Completions and replies come before all else, so that an isolate can wait for them alone.
  void push_urgent(Envelope& envelope);
  bool has_urgent() const { return !empty() && front().is_urgent(); }
  // After popping an urgent one.
  void pass_on_urgency(const Envelope& popped) const {
    if (has_urgent()) front().last_urgent = popped.last_urgent;
  }

  void push_back(Revocable& envelope) {
    envelope.before = newest_;
    push_back(static_cast<Envelope&>(envelope));
  }
  void remove(Revocable& envelope);

 private:
  [[gnu::always_inline]] Envelope& remove_after(Parcel& before) {
    Parcel& removed = *before.next;
    before.next = removed.next;
    if (&removed == newest_) newest_ = &before == newest_ ? nullptr : &before;
    return static_cast<Envelope&>(removed);
  }

  Parcel* newest_ = nullptr;
};

// Something outside the mailbox that must be undone when the isolate ends.
struct Claim {
  enum class Kind : std::uint8_t { timer, operation, watch, bond_target, bond_waiter };

  Claim* next;
  Claim* previous;
  Envelope* envelope;
  Kind kind;
};

// Only its shard touches it, except for `admission`.
struct Slot : Task {
  enum Flag : std::uint8_t {
    kLive = 1,
    kScheduled = 2,  // In its lane, or taking a turn.
    kIoOnly = 4,
    kResumeSoon = 8,  // It has yielded, and one message may go first.
    kResumeNow = 16,
    kResumes = kResumeSoon | kResumeNow,
    kWatched = 32,  // A sender waits for room.
    kKilled = 64,
    kShutdownDue = 128,
    kOrders = kKilled | kShutdownDue,  // They come before any message.
  };

  // Relaxed, here and in every change of it: it guards only counts, and messages have the inbox.
  [[gnu::always_inline]] std::uint64_t read_admission() const {
    return admission.load(std::memory_order_relaxed);
  }
  static bool admits(std::uint64_t admission, std::uint64_t id) {
    return ((admission ^ id) & ~kAddressMask) == 0;
  }
  static unsigned remote_mail(std::uint64_t admission) { return admission & kAddressMask; }

  std::uint16_t local_mail = 0;
  std::uint8_t flags = 0;
  std::uint8_t has_had_shutdown : 1 = 0;
  std::uint8_t is_supervised : 1 = 0;
  std::uint8_t lingers : 1 = 0;             // It has ended, and waits for its I/O.
  std::uint8_t pending_operations : 5 = 0;  // Staged, in flight, or completed and not yet handled.
  // The serial, placed as in an id, above the count of messages accepted from other threads and not
  // yet handled. One compare-exchange tells a sender that the isolate lives and takes the room.
  InternalAtomic<std::uint64_t> admission;
  Mailbox mailbox;
  List<Claim> claims;
};

static_assert(sizeof(Slot) == 48);

// A watched isolate that has taken turns, and whose mail it has taken in them.
struct Vacancies {
  Slot* slot = nullptr;
  bool local = false;
  bool remote = false;
};

// A slot and its isolate, as they lie in an arena.
constexpr std::size_t isolate_offset(std::size_t alignment) {
  return (sizeof(Slot) + alignment - 1) / alignment * alignment;
}

constexpr std::size_t slot_stride(std::size_t size, std::size_t alignment) {
  return isolate_offset(alignment) + (size + alignof(Slot) - 1) / alignof(Slot) * alignof(Slot);
}

}  // namespace weft::detail
