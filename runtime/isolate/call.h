// Requests and replies. A request's type names that of its reply:
//
//   struct GetBalance { using Reply = long; };
//   void Account::on(weft::Call<GetBalance> call) { call.reply(balance); }
#pragma once

#include <optional>

#include "weft/runtime/fiber/park.h"
#include "weft/runtime/isolate/bond.h"
#include "weft/runtime/isolate/post.h"

namespace weft {
namespace detail {

template <class Q>
concept HasReply = requires { typename Q::Reply; };

// Settles a call on behalf of its Call, from any thread. While it lives the runtime stays.
class Answer {
 public:
  explicit Answer(Bond* bond);
  Answer(const Answer&) = delete;
  Answer& operator=(const Answer&) = delete;
  ~Answer();

  // Where the reply goes. Null, and counted, if nobody waits for it any more.
  void* place() const;

 private:
  Bond& bond_;
  std::optional<Door::Pass> pass_;
  bool has_won_;
};

struct DropCall {
  void operator()(Bond* bond) const { const Answer none(bond); }
};

}  // namespace detail

// A request, and the right to answer it. Move-only. It may be kept for a later turn, or handed to
// any isolate, fiber or thread, and may outlive the runtime. Destroying it unanswered fails the
// call.
template <detail::HasReply Q>
class Call {
 public:
  Call(Q asked, detail::Bond& bond) : request(std::move(asked)), bond_(&bond) {}

  // Builds the reply from `parts`. It is never refused, but is dropped and counted if the caller
  // has given up. Replying twice traps.
  template <class... Parts>
  void reply(Parts&&... parts) {
    Result<typename Q::Reply> value(std::in_place, std::forward<Parts>(parts)...);
    const detail::Answer answer(bond_.release());
    if (auto* place = static_cast<decltype(value)*>(answer.place())) put(*place, value);
  }

  Q* operator->() { return std::addressof(request); }
  const Q* operator->() const { return std::addressof(request); }

  Q request;

 private:
  template <class R>
  static void put(R& place, R& value) noexcept {
    std::destroy_at(&place);
    std::construct_at(&place, std::move(value));
  }

  std::unique_ptr<detail::Bond, detail::DropCall> bond_;
};

// How an isolate's call ends: with the reply, Error::timed_out, or Error::no_reply.
template <detail::HasReply Q>
struct Reply {
  Result<typename Q::Reply> result;
  std::uint64_t tag;
};

namespace detail {

// The reference of its target's shard travels with it.
template <class Q>
struct CallLetter {
  Q request;
  Bond* bond;
};

template <class T, class Q>
Next deliver_call(Envelope& envelope, void* isolate) {
  auto& letter = envelope.enclosed<CallLetter<Q>>();
  Bond& bond = *letter.bond;
  Call<Q> call(std::move(letter.request), bond);
  std::destroy_at(&letter);
  if (isolate == nullptr) return bond.release(), done;
  bond.tie(static_cast<Slot&>(*attached_thread()->activation->task));
  note_handling(call.request);
  return call_handler([&] { return static_cast<T*>(isolate)->on(std::move(call)); });
}

// A bond, and room for its request in the target's mailbox.
struct CallRoom {
  Bond* bond;
  Envelope* envelope;
};

Result<CallRoom> admit_call(Shard& caller, std::uint64_t target, const std::type_info& type,
                            Envelope::Size size, Outlet outlet);

// The caller's shard, after the schedule point. Null if the runtime has no isolates.
template <class T, class Q>
Shard* begin_call(std::uint64_t target, const Q& request, Site site) {
  Shard* shard = Shard::current(site);
  if (shard != nullptr && is_observed()) [[unlikely]] {
    step(Action::call, traced_target(&shard->all(), target, typeid(T)), site, request);
  }
  return shard;
}

template <class T, class Q>
void dispatch_call(Shard& caller, CallRoom room, Q& request) {
  if constexpr (handler_for<T, Call<Q>>(), has_handler<T, Call<Q>>) {
    room.envelope->handler = deliver_call<T, Q>;
  }
  room.envelope->enclose(CallLetter<Q>{std::move(request), room.bond});
  dispatch_slowly(caller.all(), *room.envelope);
}

WaitText describe_call(const void* type);

template <class T, class Q>
Result<typename Q::Reply> call_and_wait(std::uint64_t target, Q& request, Deadline deadline,
                                        Site site) {
  Result<typename Q::Reply> result = failure(Error::no_reply);
  FiberRecord& self = blocking_fiber(site);
  Shard* shard = begin_call<T>(target, request, site);
  Result<CallRoom> room = failure(Error::stale_handle);
  if (self.is_cancelled()) {
    room = refuse_cancelled();
  } else if (shard != nullptr) {
    room = admit_call(*shard, target, typeid(T), Envelope::kSizeFor<CallLetter<Q>>,
                      {&result, &result.error()});
  }
  Result<> waited;
  if (room) {
    room->bond->fiber = self.next_wake();
    dispatch_call<T>(*shard, *room, request);
    waited = await_outcome(*room->bond, {describe_call, &typeid(T), site}, deadline);
  }
  if (!room || !waited) result.error() = room ? waited.error() : room.error();
  return result;
}

template <class T, class Self, class Q>
Result<> call_later(Self& self, std::uint64_t target, Q& request, Deadline deadline,
                    std::uint64_t tag, Site site) {
  Turn& turn = turn_of(std::addressof(self), "call()", site);
  Shard& shard = *begin_call<T>(target, request, site);
  Envelope* notice = shard.messages.of(Envelope::kSizeFor<Reply<Q>>).take();
  if (notice == nullptr) return failure(Error::pool_exhausted);
  notice->handler = handler_for<Self, Reply<Q>>();
  auto& result = notice->enclose(Reply<Q>{failure(Error::no_reply), tag}).result;
  const Result<CallRoom> room = admit_call(
      shard, target, typeid(T), Envelope::kSizeFor<CallLetter<Q>>, {&result, &result.error()});
  if (!room) return EnvelopePool::give_back(*notice, &shard), failure(room.error());
  expect_outcome(*room->bond, turn, *notice, deadline);
  dispatch_call<T>(shard, *room, request);
  return {};
}

}  // namespace detail
}  // namespace weft
