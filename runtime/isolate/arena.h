// The isolates of one type on one shard: their slots, their mail and their turns.
#pragma once

#include "weft/runtime/isolate/obituary.h"
#include "weft/runtime/isolate/spec.h"
#include "weft/runtime/isolate/turn.h"
#include "weft/runtime/platform/probes.h"
#include "weft/runtime/scheduler/task_info.h"
#include "weft/runtime/scheduler/worker.h"

namespace weft::detail {

// Inside a catch block of a handler.
[[gnu::cold]] Next crash_on_exception();

// Only its shard calls it, unless stated.
class Arena : private Lane {
 public:
  Arena(Shard& shard, unsigned type_index, const IsolateSpec::Entry& entry);
  [[nodiscard]] Result<> reserve();

  // Any thread may call these.
  const IsolateType& type() const { return type_; }
  Shard& shard() const { return shard_; }
  unsigned mailbox_capacity() const { return mailbox_capacity_; }
  // The slot that `id` names, whoever is in it now. Null if there is none.
  [[gnu::always_inline]] Slot* slot_for(std::uint64_t id) const { return slot_for(id, stride_); }
  // Null if that isolate has ended.
  [[gnu::always_inline]] Slot* find(std::uint64_t id) const {
    Slot* slot = slot_for(id);
    return slot != nullptr && Slot::admits(slot->read_admission(), id) ? slot : nullptr;
  }

  // For its own shard. Null unless that isolate has ended, and has yet to be destroyed.
  Slot* find_lingering(std::uint64_t id) const;

  // Null unless `id` is of this arena and lives, with room for local mail and none on its way from
  // other threads.
  template <class T>
  [[gnu::always_inline]] Slot* find_with_room(std::uint64_t id) const {
    Slot* slot = slot_for(id, slot_stride(sizeof(T), alignof(T)));
    if (slot == nullptr || (id & kAddressMask) != address_) [[unlikely]] {
      return nullptr;
    }
    if (slot->read_admission() != (id & ~kAddressMask) || slot->local_mail >= mailbox_capacity_)
        [[unlikely]] {
      return nullptr;
    }
    return slot;
  }

  [[gnu::always_inline]] void* isolate_in(Slot& slot) const {
    return reinterpret_cast<std::byte*>(&slot) + isolate_offset_;
  }
  EnvelopePool& reserved_messages() { return reserved_messages_; }

  // Builds a T from `source`, which is one or returns one, runs its init, and returns its id.
  template <class T, class Source>
  [[gnu::always_inline]] Result<std::uint64_t> spawn(ThreadState& thread, Source&& source,
                                                     Site site) {
    Slot* slot = free_slots_;
    if (slot == nullptr) [[unlikely]] {
      slot = add_slot();
      if (slot == nullptr) return failure(Error::arena_full);
    }
    free_slots_ = static_cast<Slot*>(slot->next);

    if (is_observed()) [[unlikely]] {
      announce(*slot, site);
    }
    slot->origin = origin_.number_of(site, *type_.origins);
    probe::spawn(slot);
    const std::uint64_t id = id_of(*slot);
    Turn turn(thread, *this);
    turn.task = slot;
    turn.self = id;
    slot->flags = Slot::kScheduled;
    Next next = wait_message;
    try {
      void* memory = reinterpret_cast<std::byte*>(slot) + isolate_offset(alignof(T));
      [[maybe_unused]] T* isolate = nullptr;
      if constexpr (std::is_same_v<T, std::decay_t<Source>>) {
        isolate = new (memory) T(std::forward<Source>(source));
      } else {
        isolate = new (memory) T(std::forward<Source>(source)());
      }
      slot->flags |= Slot::kLive;
      if constexpr (requires { isolate->init(); }) {
        next = call_handler([&] { return isolate->init(); });
      }
    } catch (...) {
      next = crash_on_exception();
    }
    turn.expect_no_context();
    if (!settle(*slot, turn, next)) [[unlikely]] {
      return failure(Error::init_failed);
    }
    return id;
  }

  // The envelope has its room already.
  template <std::derived_from<Envelope> Record>
  [[gnu::always_inline]] void accept(Slot& slot, Record& envelope) {
    slot.mailbox.push_back(envelope);
    if ((slot.flags & (Slot::kScheduled | Slot::kIoOnly)) == 0) schedule(slot);
  }
  void accept_urgently(Slot& slot, Envelope& envelope);
  // The isolate may have ended.
  void accept_completion(Slot& slot, Envelope& envelope);

  // Gives it Shutdown, unless it has had that. Returns false if its type takes none.
  bool ask_to_end(Slot& slot);
  void tell_of_drain(Slot& slot) {
    if (slot.is_supervised == 0) ask_to_end(slot);
  }
  // Makes it end at its next turn.
  void kill(Slot& slot) { order(slot, Slot::kKilled); }

  // Those that have ended and wait for their I/O are among them.
  template <class Visit>
  void for_each_isolate(Visit visit) const {
    for (std::size_t offset = 0; offset < memory_.used(); offset += stride_) {
      if (Slot& slot = slot_at(offset); (slot.flags & Slot::kLive) != 0) visit(slot);
    }
  }
  bool has_isolates() const;
  void list_isolates(std::vector<TaskInfo>& tasks) const;
  // Such as "Account#2.7", for slot 7 of shard 2. Safe in a signal handler.
  Label label(const Slot& slot) const;

 private:
  [[gnu::always_inline]] Slot* slot_for(std::uint64_t id, std::size_t stride) const {
    const std::size_t index = id >> kAddressBits & slot_mask_;
    if (index >= slot_count_) [[unlikely]] {
      return nullptr;
    }
    return std::launder(reinterpret_cast<Slot*>(slots_ + index * stride));
  }

  [[gnu::always_inline]] std::uint64_t id_of(const Slot& slot) const {
    return (slot.read_admission() & ~kAddressMask) | address_;
  }

  [[gnu::always_inline]] void schedule(Slot& slot) {
    slot.flags |= Slot::kScheduled;
    worker_.push(slot, *this);
  }

  // Acts on what a handler returned. Returns false if the isolate crashed.
  [[gnu::always_inline]] bool settle(Slot& slot, Turn& turn, Next next) {
    const bool is_plain = next == Next::wait_message || (next == Next::yield && resume_ != nullptr);
    if (!is_plain || !turn.staged.empty()) return settle_other(slot, turn, next);
    std::uint8_t flags = slot.flags & ~Slot::kIoOnly;
    if (next == Next::yield && (flags & Slot::kResumeNow) == 0) flags |= Slot::kResumeSoon;
    const bool has_work = (flags & (Slot::kResumes | Slot::kOrders)) != 0 || !slot.mailbox.empty();
    slot.flags = has_work ? flags : flags & ~Slot::kScheduled;
    if (has_work) worker_.push(slot, *this);
    return true;
  }

  static unsigned run_turns(Lane& lane, unsigned turns);
  unsigned take_turns(unsigned turns);
  Vacancies& vacancies_of(Slot& watched);
  void tell_of_vacancies();
  Slot* add_slot();
  Slot& slot_at(std::size_t offset) const {
    return *std::launder(reinterpret_cast<Slot*>(slots_ + offset));
  }
  void announce(Slot& slot, Site site);
  Next take_turn(Slot& slot, Turn& turn);
  Next handle_mail(Slot& slot, Turn& turn);
  bool settle_other(Slot& slot, Turn& turn, Next next);
  static Next check_contract(const Slot& slot, const Turn& turn, Next next);
  void order(Slot& slot, Slot::Flag order);
  Next prompt(Slot& slot, Turn& turn, Next (*handler)(void*)) const;
  void end(Slot& slot, Turn& turn, const Obituary* crash = nullptr);
  void end_with_belongings(Slot& slot, Turn& turn, const Obituary* crash);
  std::uint64_t admission_after(std::uint64_t id) const;
  void free_after_io(Slot& slot);
  void free_slot(Slot& slot);

  Slot* free_slots_ = nullptr;
  LastOrigin origin_;
  Vacancies vacancies_;

  Region memory_;
  EnvelopePool reserved_messages_;

  // Constant after boot, and read by other shards.
  alignas(64) std::byte* slots_ = nullptr;
  std::size_t slot_count_;
  std::size_t slot_mask_;
  unsigned mailbox_capacity_;
  unsigned address_;
  Worker& worker_;

  Next (*resume_)(void* isolate);
  void (*destroy_)(void* isolate);
  std::size_t isolate_offset_;
  std::size_t stride_;
  Shard& shard_;
  const IsolateType& type_;
  std::string_view name_;
  std::size_t reserved_count_;
};

}  // namespace weft::detail
