// Getting a message into a mailbox, or saying truthfully why not.
#pragma once

#include "weft/runtime/isolate/shards.h"

namespace weft::detail {

// An envelope, and its room in a mailbox. The caller fills it and dispatches it.
struct Admission {
  Envelope* envelope = nullptr;  // If null, see `refusal`.
  Error refusal{};
};

// `caller` is the calling shard, or null on an outside thread.
Admission admit_slowly(Shards& shards, Shard* caller, std::uint64_t target,
                       const std::type_info& type, Envelope::Size size);
void dispatch_slowly(Shards& shards, Envelope& envelope);

// What a trace calls the target.
[[gnu::cold]] const Task* traced_target(const Shards* shards, std::uint64_t target,
                                        const std::type_info& type);

template <class T, class M>
Result<> send_slowly(Shards& shards, Shard* caller, std::uint64_t target, M& message) {
  const Admission admission =
      admit_slowly(shards, caller, target, typeid(T), Envelope::kSizeFor<M>);
  if (admission.envelope == nullptr) return failure(admission.refusal);
  admission.envelope->handler = handler_for<T, M>();
  admission.envelope->enclose(std::move(message));
  dispatch_slowly(shards, *admission.envelope);
  return {};
}

template <class T, class M>
[[gnu::always_inline]] inline Result<> send_message(std::uint64_t target, M& message, Site site) {
  return with_one_branch([=, &message] [[gnu::always_inline]] () -> Result<> {
    ThreadState& thread = this_thread();
    Shard* shard = Shard::of(thread, site);
    if (shard == nullptr) [[unlikely]] {
      thread.worker->count_refusal(Error::stale_handle);
      return failure(Error::stale_handle);
    }
    if (is_observed()) [[unlikely]] {
      step(Action::send, traced_target(&shard->all(), target, typeid(T)), site, message);
    }

    probe::send(target);
    Arena* arena = shard->arena_of<T>();
    if (Slot* slot = arena != nullptr ? arena->find_with_room<T>(target) : nullptr) [[likely]] {
      if (Envelope* envelope = shard->messages.of(Envelope::kSizeFor<M>).take()) [[likely]] {
        envelope->handler = handler_for<T, M>();
        envelope->sender = Turn::current_id(thread);
        envelope->kind = Envelope::Kind::local;
        envelope->enclose(std::move(message));
        ++slot->local_mail;
        arena->accept(*slot, *envelope);
        return {};
      }
    }
    return send_slowly<T>(shard->all(), shard, target, message);
  });
}

// Parks the calling fiber until the mailbox may have room, or its isolate has ended.
Result<> await_room(std::uint64_t target, const std::type_info& type, Deadline deadline, Site site);

// The same for the isolate at `self`, which then gets Room through `on_room`.
Result<> watch_for_room(const void* self, Envelope::Handler on_room, std::uint64_t target,
                        const std::type_info& type, Site site);

[[noreturn, gnu::cold]] void trap_not_self(const char* call, Site site);

// The turn of the isolate at `self`. Traps, naming `call`, unless its handler is running.
[[gnu::always_inline]] inline Turn& turn_of(const void* self, const char* call, Site site) {
  const ThreadState& thread = this_thread();
  auto* turn = static_cast<Turn*>(thread.activation);
  if (Turn::current_id(thread) == IsolateId().bits() ||
      turn->arena.isolate_in(turn->slot()) != self) [[unlikely]] {
    trap_not_self(call, site);
  }
  return *turn;
}

}  // namespace weft::detail
