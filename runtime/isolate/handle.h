#pragma once

#include <optional>

#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/isolate/call.h"

namespace weft {

// The 64-bit address of an isolate of type T. It is a plain value, good in its own runtime.
template <class T>
class Handle : public IsolateId {
 public:
  constexpr Handle() = default;
  // If `id` is not of a T, every send fails with Error::stale_handle.
  constexpr explicit Handle(IsolateId id) : IsolateId(id) {}

  // From a fiber or an isolate. It never waits, and fails with Error::mailbox_full,
  // Error::pool_exhausted or Error::stale_handle; the message then stays with the caller. One
  // sender's messages are handled in order, each once, unless the isolate ends first.
  template <class M>
  [[nodiscard, gnu::always_inline]] Result<> send(M&& message, Site site = Site::current()) const {
    decltype(auto) movable = to_movable(std::forward<M>(message));
    return detail::send_message<T>(bits(), movable, site);
  }

  // For a fiber: like send(), but waits while the mailbox is full. It may also fail with
  // Error::cancelled or Error::timed_out.
  template <class M>
  [[nodiscard]] Result<> send_when_room(M&& message, Deadline deadline = {},
                                        Site site = Site::current()) const {
    if (detail::blocking_fiber(site).is_cancelled()) return detail::refuse_cancelled();
    decltype(auto) movable = to_movable(std::forward<M>(message));
    for (;;) {
      Result<> result = detail::send_message<T>(bits(), movable, site);
      if (result || result.error() != Error::mailbox_full) return result;
      result = detail::await_room(bits(), typeid(T), deadline, site);
      if (!result) return result;
    }
  }

  // For an isolate, which passes *this: it gets one Room when a send is worth trying again. Fails
  // with Error::pool_exhausted or Error::stale_handle.
  template <class Self>
  [[nodiscard]] Result<> notify_when_room(Self& self, Site site = Site::current()) const {
    return detail::watch_for_room(std::addressof(self), detail::handler_for<Self, Room>(), bits(),
                                  typeid(T), site);
  }

  // For a fiber: sends a Call<Q>, and waits for the reply. It fails as send() does, or with
  // Error::cancelled, Error::timed_out, or Error::no_reply as soon as the callee ends or drops it.
  template <class Request, detail::HasReply Q = std::decay_t<Request>>
  [[nodiscard]] Result<typename Q::Reply> call(Request&& request, Deadline deadline = {},
                                               Site site = Site::current()) const {
    decltype(auto) movable = to_movable(std::forward<Request>(request));
    return detail::call_and_wait<T>(bits(), movable, deadline, site);
  }

  // For an isolate, which passes *this. Unless this fails, as send() does, it gets exactly one
  // Reply<Q>, ahead of its mail.
  template <class Self, class Request, detail::HasReply Q = std::decay_t<Request>>
  [[nodiscard]] Result<> call(Self& self, Request&& request, Deadline deadline = {},
                              std::uint64_t tag = 0, Site site = Site::current()) const {
    decltype(auto) movable = to_movable(std::forward<Request>(request));
    return detail::call_later<T>(self, bits(), movable, deadline, tag, site);
  }

 private:
  friend class Isolates;

  // The caller's own rvalue, or else a copy.
  template <class M>
  [[gnu::always_inline]] static decltype(auto) to_movable(M&& message) {
    if constexpr (std::is_same_v<M, std::decay_t<M>>) {
      M& own = message;
      return own;
    } else {
      return std::decay_t<M>(message);
    }
  }
};

// The handle of the isolate whose handler is running, which passes *this.
template <class T>
Handle<T> self(T& isolate, Site site = Site::current()) {
  const detail::Turn& turn = detail::turn_of(std::addressof(isolate), "self()", site);
  return Handle<T>(IsolateId(IsolateId::Bits{turn.self}));
}

// The isolate whose handler is running. Empty outside a handler.
IsolateId self();

// The isolate that sent the message or the call being handled, or that a Reply is from. Empty if it
// came from anything else.
IsolateId sender();

// The caller's shard, which is its worker's number. Empty outside the pool.
inline std::optional<unsigned> shard_id() { return worker_id(); }

}  // namespace weft
