// Waiting for whichever of several channels and deadlines comes first:
//
//   select(on_recv(requests, [](Result<Request> request) { ... }),
//          on_send(replies, std::move(reply), [](Result<> sent) { ... }),
//          on_deadline(1s, [] { ... }))
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "weft/runtime/fiber/channel.h"
#include "weft/runtime/fiber/select_core.h"

namespace weft {
namespace detail {

template <class T, class Handler>
struct RecvCase : CaseCore {
  using Value = std::invoke_result_t<Handler&, Result<T>>;

  RecvCase(Channel<T>& from, Handler then, Site call)
      : CaseCore(call), source(from), handler(std::move(then)) {}

  CaseCore* prepare() {
    channel = &source.core_;
    queue = &channel->receivers;
    data = &item;
    attempt = [](CaseCore& core, ThreadState& thread) {
      auto& self = static_cast<RecvCase&>(core);
      return self.source.get(thread, self.item);
    };
    return this;
  }

  Value finish() {
    if (is_closed) return std::invoke(handler, Result<T>(failure(Error::closed)));
    Result<T> received(std::in_place, std::move(*item));
    item.reset();
    return std::invoke(handler, std::move(received));
  }

  Channel<T>& source;
  Handler handler;
  std::optional<T> item;
};

// `Item` is a T of its own, or a reference to the caller's.
template <class T, class Item, class Handler>
struct SendCase : CaseCore {
  using Value = std::invoke_result_t<Handler&, Result<>>;

  SendCase(Channel<T>& to, Item what, Handler then, Site call)
      : CaseCore(call), target(to), item(std::forward<Item>(what)), handler(std::move(then)) {}

  CaseCore* prepare() {
    channel = &target.core_;
    queue = &channel->senders;
    data = std::addressof(item);
    attempt = [](CaseCore& core, ThreadState& thread) {
      auto& self = static_cast<SendCase&>(core);
      return self.target.put(thread, self.item);
    };
    return this;
  }

  Value finish() { return std::invoke(handler, is_closed ? failure(Error::closed) : Result<>()); }

  Channel<T>& target;
  Item item;
  Handler handler;
};

template <class Handler>
struct DeadlineCase : CaseCore {
  using Value = std::invoke_result_t<Handler&>;

  CaseCore* prepare() { return this; }
  Value finish() { return std::invoke(handler); }

  Handler handler;
};

template <class Case>
concept SelectCase = std::derived_from<Case, CaseCore>;

template <class Value, class Case>
Result<Value> finish_case(Case& chosen) {
  if constexpr (std::is_void_v<Value>) {
    return chosen.finish(), Result<>();
  } else {
    return Result<Value>(std::in_place, chosen.finish());
  }
}

}  // namespace detail

// The handler gets the item, or Error::closed once the channel is closed and empty.
template <class T, std::invocable<Result<T>> Handler>
detail::RecvCase<T, Handler> on_recv(Channel<T>& channel, Handler handler,
                                     Site site = Site::current()) {
  return {channel, std::move(handler), site};
}

// The handler gets success or Error::closed. `item` is moved from only if it is sent, and must live
// until the select returns.
template <class T, std::invocable<Result<>> Handler>
detail::SendCase<T, T&, Handler> on_send(Channel<T>& channel, std::type_identity_t<T>&& item,
                                         Handler handler, Site site = Site::current()) {
  T& callers = item;
  return {channel, callers, std::move(handler), site};
}

template <std::copy_constructible T, std::invocable<Result<>> Handler>
detail::SendCase<T, T, Handler> on_send(Channel<T>& channel, const std::type_identity_t<T>& item,
                                        Handler handler, Site site = Site::current()) {
  return {channel, item, std::move(handler), site};
}

// It happens only if no channel is ready, so with 0s the select does not wait for one.
template <std::invocable Handler>
detail::DeadlineCase<Handler> on_deadline(Deadline deadline, Handler handler,
                                          Site site = Site::current()) {
  return {detail::CaseCore(site, deadline), std::move(handler)};
}

// Exactly one case happens, and this returns what its handler does, which may block. If several
// channels are ready it is any of them, and none starves. Fails with Error::cancelled, and then no
// case has happened.
template <detail::SelectCase... Cases, class Value = std::common_type_t<typename Cases::Value...>>
[[nodiscard]] Result<Value> select(Cases&&... cases) {
  const std::array all{cases.prepare()...};
  const Result<std::size_t> chosen = detail::choose_case(all, all.front()->site);
  if (!chosen) return detail::failure(chosen.error());
  constexpr std::array kFinishes{+[](detail::CaseCore* core) {
    return detail::finish_case<Value>(static_cast<Cases&>(*core));
  }...};
  return kFinishes[*chosen](all[*chosen]);
}

// The same for any number of cases of one type, at least one. Also fails with Error::timed_out.
template <detail::SelectCase Case>
[[nodiscard]] Result<typename Case::Value> select(std::vector<Case> cases, Deadline deadline = {},
                                                  Site site = Site::current()) {
  detail::CaseCore timeout(site, deadline);
  std::vector<detail::CaseCore*> all;
  all.reserve(cases.size() + 1);
  for (Case& each : cases) all.push_back(each.prepare());
  if (!deadline.is_never()) all.push_back(&timeout);
  const Result<std::size_t> chosen = detail::choose_case(all, site);
  if (!chosen) return detail::failure(chosen.error());
  if (*chosen == cases.size()) return detail::failure(Error::timed_out);
  return detail::finish_case<typename Case::Value>(cases[*chosen]);
}

}  // namespace weft
