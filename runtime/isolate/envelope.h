// A message on its way, and the pools that hold them.
#pragma once

#include <array>
#include <memory>
#include <new>
#include <type_traits>

#include "weft/runtime/isolate/next.h"
#include "weft/runtime/memory/region.h"
#include "weft/runtime/platform/payload.h"
#include "weft/runtime/scheduler/inbox.h"

namespace weft::detail {

class EnvelopePool;

struct alignas(64) Envelope : Parcel {
  // Which room in the mailbox it takes: all but the first two have theirs beforehand.
  enum class Kind : std::uint8_t { local, remote, notice, timer, completion, reply };
  enum class Size : bool { small, large };

  // Hands the message to `isolate`, unless that is null, and destroys it.
  using Handler = Next (*)(Envelope&, void* isolate);

  static constexpr std::size_t kSmallRoom = 72;
  // A large envelope has this behind it.
  static constexpr std::size_t kLargeRoom = 896;

  template <class M>
  static constexpr Size kSizeFor =
      sizeof(M) <= kSmallRoom && alignof(M) <= alignof(void*) ? Size::small : Size::large;

  // A move that throws here would leave a mailbox's room taken for ever.
  template <class M>
  std::remove_cvref_t<M>& enclose(M&& message) noexcept {
    using Message = std::remove_cvref_t<M>;
    return *new (place_for<Message>()) Message(std::forward<M>(message));
  }

  template <class M>
  M& enclosed() {
    return *std::launder(reinterpret_cast<M*>(place_for<M>()));
  }

  template <class M>
  std::byte* place_for() {
    static_assert(
        sizeof(M) <= kLargeRoom && alignof(M) <= 64,
        "a message may have 896 bytes, and a request 888: send a larger one in a std::unique_ptr");
    return kSizeFor<M> == Size::small ? contents.data() : reinterpret_cast<std::byte*>(this + 1);
  }

  bool is_urgent() const { return kind >= Kind::completion; }

  Handler handler;
  EnvelopePool* pool;
  union {
    std::uint64_t target;
    Envelope* last_urgent;  // While it is urgent, and at the front of a mailbox.
  };
  std::uint64_t sender;
  Kind kind;
  alignas(void*) std::array<std::byte, kSmallRoom> contents;
};

inline constexpr std::size_t kLargeEnvelope = sizeof(Envelope) + Envelope::kLargeRoom;

template <class Isolate, class Message>
inline constexpr bool has_handler =
    // NOLINTNEXTLINE(readability-static-accessed-through-instance): a handler may be static.
    requires { std::declval<Isolate&>().on(std::declval<Message>()); };

// Calls a handler, which may return nothing.
template <class F>
[[gnu::always_inline]] inline Next call_handler(F handler) {
  if constexpr (std::is_void_v<decltype(handler())>) {
    handler();
    return wait_message;
  } else {
    return handler();
  }
}

template <class M>
[[gnu::always_inline]] inline void note_handling(const M& message) {
  if (is_observed()) [[unlikely]] {
    const Payload payload = payload_of(message);
    hooks.observer->note(Action::handle, nullptr, {}, &payload);
  }
}

struct DestroyInPlace {
  static void operator()(auto* spent) { std::destroy_at(spent); }
};

template <class T, class M>
Next deliver(Envelope& envelope, void* isolate) {
  const std::unique_ptr<M, DestroyInPlace> message(&envelope.enclosed<M>());
  if (isolate == nullptr) return done;
  note_handling(*message);
  return call_handler([&] { return static_cast<T*>(isolate)->on(std::move(*message)); });
}

template <class Isolate, class Message>
constexpr Envelope::Handler handler_for() {
  static_assert(has_handler<Isolate, Message>, "this Isolate has no on() for this Message");
  if constexpr (has_handler<Isolate, Message>) return deliver<Isolate, Message>;
  return nullptr;
}

// A fixed number of records that start with an Envelope. One thread takes them; any returns them.
class EnvelopePool {
 public:
  [[nodiscard]] Result<> reserve(const void* owner, std::size_t count,
                                 std::size_t record_size = sizeof(Envelope)) {
    owner_ = owner;
    record_size_ = record_size;
    return memory_.reserve(count * record_size);
  }

  // Null if all are out. The caller initialises the fields that it uses.
  template <class Record = Envelope>
  [[gnu::always_inline]] Record* take() {
    Parcel* spare = spare_ != nullptr ? spare_ : refill();
    if (spare == nullptr) [[unlikely]] {
      return nullptr;
    }
    spare_ = spare->next;
    auto* record = new (spare) Record;
    record->pool = this;
    return record;
  }

  // `caller` is the calling shard.
  [[gnu::always_inline]] static void give_back(Envelope& envelope, const void* caller) {
    EnvelopePool& pool = *envelope.pool;
    if (pool.owner_ != caller) [[unlikely]] {
      return pool.returned_.push(envelope);
    }
    envelope.next = std::exchange(pool.spare_, &envelope);
  }

  // For a pool that nobody takes from any more.
  bool has_all_back() {
    for (Parcel* next = returned_.take_all(); next != nullptr;) {
      Parcel& record = *std::exchange(next, next->next);
      record.next = std::exchange(spare_, &record);
    }
    std::size_t size = 0;
    for (const Parcel* each = spare_; each != nullptr; each = each->next) size += record_size_;
    return size == memory_.used();
  }

  // For records that are named by number.
  std::size_t offset_of(const Envelope& envelope) const {
    return reinterpret_cast<const std::byte*>(&envelope) - memory_.data();
  }
  Envelope* at(std::size_t offset) const {
    return offset < memory_.used()
               ? std::launder(reinterpret_cast<Envelope*>(memory_.data() + offset))
               : nullptr;
  }

 private:
  Parcel* refill() {
    if (Parcel* returned = returned_.take_all()) return returned;
    std::byte* fresh = memory_.extend(record_size_);
    return fresh != nullptr ? new (fresh) Parcel{} : nullptr;
  }

  Parcel* spare_ = nullptr;
  const void* owner_ = nullptr;
  std::size_t record_size_ = 0;
  Region memory_;
  alignas(64) Inbox<Parcel> returned_;
};

}  // namespace weft::detail
