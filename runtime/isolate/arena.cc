#include "weft/runtime/isolate/arena.h"

#include <bit>

#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/shard.h"

namespace weft::detail {

Next crash_on_exception() { return crash(describe_current_exception()); }

Arena::Arena(Shard& shard, unsigned type_index, const IsolateSpec::Entry& entry)
    : slot_count_(entry.options.slots),
      slot_mask_(std::bit_ceil(slot_count_) - 1),
      mailbox_capacity_(entry.options.mailbox_capacity),
      address_(type_index << kShardBits | shard.index()),
      worker_(shard.worker()),
      resume_(entry.type->resume),
      destroy_(entry.type->destroy),
      isolate_offset_(isolate_offset(entry.type->alignment)),
      stride_(slot_stride(entry.type->size, entry.type->alignment)),
      shard_(shard),
      type_(*entry.type),
      name_(entry.type->short_name()),
      reserved_count_(entry.options.reserved_messages) {
  run = run_turns;
  turns_per_tick = entry.options.turns_per_tick;
}

Result<> Arena::reserve() {
  if (Result<> reserved = memory_.reserve(slot_count_ * stride_); !reserved) return reserved;
  slots_ = memory_.data();
  return reserved_messages_.reserve(&shard_, reserved_count_, kLargeEnvelope);
}

Slot* Arena::add_slot() {
  const std::size_t index = memory_.used() / stride_;
  std::byte* fresh = memory_.extend(stride_);
  if (fresh == nullptr) return nullptr;
  auto* slot = new (fresh) Slot;
  // Generations start at 1, so that no id matches untouched memory.
  slot->admission.store((slot_mask_ + 1 + index) << kAddressBits, std::memory_order_relaxed);
  return slot;
}

void Arena::announce(Slot& slot, Site site) {
  worker_.keep_free_for_isolates();
  hooks.observer->task_created(slot, {.type = type_.name}, site);
}

[[gnu::always_inline]] inline void Arena::free_slot(Slot& slot) {
  const bool was_built = (std::exchange(slot.flags, 0) & Slot::kLive) != 0;
  if (destroy_ != nullptr && was_built) destroy_(isolate_in(slot));
  slot.has_had_shutdown = slot.is_supervised = slot.lingers = slot.pending_operations = 0;

  if (slot.read_admission() != 0) [[likely]] {
    slot.next = std::exchange(free_slots_, &slot);
  }
}

// Rather than wrap round and honour old ids, a slot goes out of use.
[[gnu::always_inline]] inline std::uint64_t Arena::admission_after(std::uint64_t id) const {
  const std::uint64_t serial = id & ~kAddressMask;
  const std::uint64_t next_serial = serial + ((slot_mask_ + 1) << kAddressBits);
  return next_serial > serial ? next_serial : 0;
}

Slot* Arena::find_lingering(std::uint64_t id) const {
  Slot* slot = slot_for(id);
  const bool is_its = slot != nullptr && slot->read_admission() == admission_after(id);
  return is_its && slot->lingers != 0 ? slot : nullptr;
}

[[gnu::always_inline]] inline void Arena::end(Slot& slot, Turn& turn, const Obituary* crash) {
  // A plain store will do. If a sender's compare-exchange came first, its message arrives with the
  // old id and is dropped; if not, that fails.
  slot.admission.store(admission_after(turn.self), std::memory_order_relaxed);
  // What runs from here on is no handler.
  turn.self = IsolateId().bits();
  if (!turn.staged.empty() || !slot.claims.empty() || !slot.mailbox.empty()) [[unlikely]] {
    return end_with_belongings(slot, turn, crash);
  }
  free_slot(slot);
}

void Arena::end_with_belongings(Slot& slot, Turn& turn, const Obituary* crash) {
  while (Claim* staged = turn.staged.pop_front()) unstage_operation(shard_, *staged);
  const Obituary plain{
      {.exit = (slot.flags & Slot::kKilled) != 0 ? Exit::stopped : Exit::finished}};
  release_claims(*this, slot, crash != nullptr ? *crash : plain);
  while (!slot.mailbox.empty()) shard_.discard(slot.mailbox.pop_front());
  slot.local_mail = 0;
  slot.lingers = 1;
  free_after_io(slot);
}

// Until then the kernel may be using its buffers and sockets.
void Arena::free_after_io(Slot& slot) {
  if (!slot.claims.empty() && slot.claims.front()->kind == Claim::Kind::operation) return;
  List<Claim> monitors = std::exchange(slot.claims, {});
  free_slot(slot);
  while (Claim* claim = monitors.pop_front()) static_cast<Bond*>(claim->envelope)->announce_end();
}

Next Arena::check_contract(const Slot& slot, const Turn& turn, Next next) {
  if (next == Next::wait_io || next == Next::wait_io_or_message) {
    if (slot.pending_operations != 0) return next;
    return crash("contract violation: it waits for I/O, and none is pending");
  }
  if (next == Next::crash) return next;
  if (!turn.staged.empty()) {
    return crash("contract violation: it staged I/O, and does not wait for it");
  }
  if (next == Next::wait_reply && !awaits_reply(slot)) {
    return crash("contract violation: it waits for a reply, and has made no call");
  }
  if (next == Next::yield) {
    return crash("contract violation: it yields, and has no on(weft::Resume)");
  }
  return next;
}

bool Arena::settle_other(Slot& slot, Turn& turn, Next next) {
  next = check_contract(slot, turn, next);
  if (next == Next::done) {
    end(slot, turn);
    return true;
  }
  if (next == Next::crash) {
    probe::crash(&slot, shard_.crash_reason.c_str());
    // Taken first, since destructors may spawn isolates that crash too.
    const Crash crashed = shard_.describe_crash(turn.self, type_);
    const Obituary news = shard_.obituary_of(crashed);
    end(slot, turn, &news);
    shard_.call_on_crash(crashed);
    return false;
  }
  while (Claim* staged = turn.staged.pop_front()) commit_operation(worker_, slot, *staged);
  if (next == Next::wait_io_or_message) return settle(slot, turn, wait_message);
  slot.flags = (slot.flags & ~Slot::kScheduled) | Slot::kIoOnly;
  if (slot.mailbox.has_urgent() || (slot.flags & Slot::kOrders) != 0) schedule(slot);
  return true;
}

Vacancies& Arena::vacancies_of(Slot& watched) {
  if (vacancies_.slot != nullptr && vacancies_.slot != &watched) tell_of_vacancies();
  vacancies_.slot = &watched;
  return vacancies_;
}

void Arena::tell_of_vacancies() { answer_watches(*this, std::exchange(vacancies_, {})); }

[[gnu::always_inline]] inline Next Arena::handle_mail(Slot& slot, Turn& turn) {
  Envelope& envelope = slot.mailbox.pop_front();
  if (envelope.kind == Envelope::Kind::local) [[likely]] {
    --slot.local_mail;
  } else if (envelope.kind == Envelope::Kind::remote) {
    slot.admission.fetch_sub(1, std::memory_order_relaxed);
  } else if (envelope.is_urgent()) {
    if (envelope.kind == Envelope::Kind::completion) --slot.pending_operations;
    slot.mailbox.pass_on_urgency(envelope);
  } else if (envelope.kind == Envelope::Kind::timer) {
    spend_timer(envelope);
  }
  if ((slot.flags & Slot::kWatched) != 0) [[unlikely]] {
    Vacancies& vacancies = vacancies_of(slot);
    vacancies.local |= envelope.kind == Envelope::Kind::local;
    vacancies.remote |= envelope.kind == Envelope::Kind::remote;
  }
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

[[gnu::always_inline]] inline Next Arena::prompt(Slot& slot, Turn& turn,
                                                 Next (*handler)(void*)) const try {
  turn.sender = IsolateId().bits();
  return handler(isolate_in(slot));
} catch (...) {
  return crash_on_exception();
}

[[gnu::always_inline]] inline Next Arena::take_turn(Slot& slot, Turn& turn) {
  const std::uint8_t flags = slot.flags;
  if ((flags & (Slot::kResumes | Slot::kOrders)) != 0) {
    if ((flags & Slot::kOrders) != 0) [[unlikely]] {
      if ((flags & Slot::kShutdownDue) == 0) return done;
      slot.flags = flags & ~Slot::kShutdownDue;
      slot.has_had_shutdown = 1;
      note_handling(Shutdown());
      return prompt(slot, turn, type_.shut_down);
    }
    if ((flags & Slot::kIoOnly) == 0) {
      slot.flags = flags & ~Slot::kResumes;
      if ((flags & Slot::kResumeNow) != 0 || slot.mailbox.empty())
        return prompt(slot, turn, resume_);
      slot.flags |= Slot::kResumeNow;
    }
  }
  return handle_mail(slot, turn);
}

[[gnu::always_inline]] inline unsigned Arena::take_turns(unsigned turns) {
  ThreadState& thread = *attached_thread();
  thread.shard = &shard_;
  const InternalAtomic<bool>& stopping = worker_.stopping();
  Turn turn(thread, *this);
  for (; turns != 0 && !empty() && !stopping.load(std::memory_order_relaxed); --turns) {
    auto& slot = static_cast<Slot&>(pop_front());
    turn.task = &slot;
    turn.self = id_of(slot);
    turn.scratch_used = 0;
    const bool is_struck =
        is_observed() && (slot.flags & Slot::kKilled) == 0 && is_injected(Injection::isolate_crash);
    const Next next = is_struck ? crash(kInjectedCrash) : take_turn(slot, turn);
    turn.expect_no_context();
    if (next == Next::done && turn.staged.empty()) {
      end(slot, turn);
    } else {
      settle(slot, turn, next);
    }
    // It may have stopped taking mail, without taking any.
    if ((slot.flags & Slot::kWatched) != 0) [[unlikely]] {
      vacancies_of(slot);
    }
  }
  // Not after each turn: a sender could do little with one free place.
  if (vacancies_.slot != nullptr) tell_of_vacancies();
  return turns;
}

unsigned Arena::run_turns(Lane& lane, unsigned turns) {
  return with_one_branch([&lane, turns] [[gnu::always_inline]] () {
    return static_cast<Arena&>(lane).take_turns(turns);
  });
}

void Arena::accept_urgently(Slot& slot, Envelope& envelope) {
  slot.mailbox.push_urgent(envelope);
  if ((slot.flags & Slot::kScheduled) == 0) schedule(slot);
}

void Arena::accept_completion(Slot& slot, Envelope& envelope) {
  if (Slot::admits(slot.read_admission(), envelope.target)) return accept_urgently(slot, envelope);
  shard_.discard(envelope);
  free_after_io(slot);
}

void Arena::order(Slot& slot, Slot::Flag order) {
  slot.flags |= order;
  // One that has ended, and waits for its I/O, still counts as scheduled.
  if ((slot.flags & Slot::kScheduled) == 0) schedule(slot);
}

bool Arena::ask_to_end(Slot& slot) {
  if (type_.shut_down == nullptr) return false;
  if (slot.has_had_shutdown == 0 && (slot.flags & Slot::kKilled) == 0)
    order(slot, Slot::kShutdownDue);
  return true;
}

bool Arena::has_isolates() const {
  bool has_any = false;
  for_each_isolate([&](const Slot& /*slot*/) { has_any = true; });
  return has_any;
}

void Arena::list_isolates(std::vector<TaskInfo>& tasks) const {
  for_each_isolate([&](const Slot& slot) {
    TaskInfo& info =
        tasks.emplace_back(TaskInfo::Kind::isolate, TaskInfo::State::runnable,
                           std::string(label(slot).text()), type_.origins->site(slot.origin));
    if ((slot.flags & Slot::kScheduled) != 0) return;
    info.state = TaskInfo::State::waiting;
    const bool has_io = slot.pending_operations != 0;
    info.waits = has_io ? "for I/O or mail" : "for mail";
    if ((slot.flags & Slot::kIoOnly) != 0) info.waits = has_io ? "for I/O" : "for a reply";
  });
}

Label Arena::label(const Slot& slot) const {
  const std::size_t index = (reinterpret_cast<const std::byte*>(&slot) - slots_) / stride_;
  return Label() << name_ << "#" << shard_.index() << "." << index;
}

}  // namespace weft::detail
