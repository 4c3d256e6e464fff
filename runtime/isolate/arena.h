// The isolates of one type on one shard: their slots, their mail and their turns.
#pragma once

#include "weft/runtime/isolate/slot.h"
#include "weft/runtime/isolate/spec.h"
#include "weft/runtime/scheduler/worker.h"

namespace weft::detail {

class Arena;

// The handler that a shard is running.
struct Turn {
  Arena* arena = nullptr;
  Slot* slot = nullptr;
  std::uint64_t sender = IsolateId().bits();
  List<Claim> staged;
};

// Only its shard calls it, unless stated.
class Arena : private Lane {
 public:
  Arena(Shard& shard, Worker& worker, unsigned type_index, const IsolateSpec::Entry& entry);
  [[nodiscard]] Result<> reserve();

  // Any thread may call these.
  const IsolateType& type() const { return type_; }
  unsigned mailbox_capacity() const { return mailbox_capacity_; }
  // The slot that `id` names, whoever is in it now. Null if there is none.
  [[gnu::always_inline]] Slot* slot_for(std::uint64_t id) const {
    const std::size_t index = id >> kAddressBits & slot_mask_;
    return index < slot_count_ ? std::launder(reinterpret_cast<Slot*>(slots_ + index * stride_))
                               : nullptr;
  }

  // Null if that isolate has ended.
  [[gnu::always_inline]] Slot* find(std::uint64_t id) const {
    Slot* slot = slot_for(id);
    return slot != nullptr && Slot::admits(slot->read_admission(), id) ? slot : nullptr;
  }
  std::uint64_t id_of(const Slot& slot) const {
    return (slot.read_admission() & ~kAddressMask) | address_;
  }
  void* isolate_in(Slot& slot) const {
    return reinterpret_cast<std::byte*>(&slot) + isolate_offset_;
  }
  Shard& shard() const { return shard_; }
  EnvelopePool& reserved_messages() { return reserved_messages_; }

  // Builds an isolate with construct(memory, argument), runs its init and returns its id.
  using Construct = void (*)(void* memory, void* argument);
  Result<std::uint64_t> spawn(Construct construct, void* argument, Site site);

  // The envelope has its room already.
  [[gnu::always_inline]] void accept(Slot& slot, Envelope& envelope) {
    slot.mailbox.push_back(envelope);
    if ((slot.flags & (Slot::kScheduled | Slot::kIoOnly)) == 0) schedule(slot);
  }
  void accept_completion(Slot& slot, Envelope& envelope);

  // Makes every isolate end at its next turn.
  void kill_all();
  bool has_isolates() const { return occupied_ != 0; }

 private:
  class TurnScope;

  [[gnu::always_inline]] void schedule(Slot& slot) {
    slot.flags |= Slot::kScheduled;
    worker_.push(slot, *this);
  }

  static void run_turns(Lane& lane, unsigned turns);
  Slot* take_slot();
  Next take_turn(Slot& slot, Turn& turn);
  Next handle_mail(Slot& slot, Turn& turn);
  bool settle(Slot& slot, Turn& turn, Next next);
  Next check_contract(const Slot& slot, const Turn& turn, Next next) const;
  void end(Slot& slot, Turn& turn, Next how);
  void retire_id(Slot& slot);
  void free_slot(Slot& slot);

  Slot* free_slots_ = nullptr;
  std::size_t occupied_ = 0;
  Region memory_;
  EnvelopePool reserved_messages_;

  // Constant after boot, and read by other shards.
  alignas(64) std::byte* slots_ = nullptr;
  std::size_t stride_;
  std::size_t slot_count_;
  std::size_t slot_mask_;
  const IsolateType& type_;
  Worker& worker_;
  Shard& shard_;
  unsigned mailbox_capacity_;
  unsigned address_;
  std::size_t isolate_offset_;
  std::size_t reserved_count_;
};

}  // namespace weft::detail
