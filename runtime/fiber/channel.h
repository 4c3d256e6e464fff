#pragma once

#include <memory>
#include <optional>
#include <type_traits>

#include "weft/runtime/fiber/channel_core.h"
#include "weft/runtime/platform/payload.h"

namespace weft {
namespace detail {
template <class T, class Handler>
struct RecvCase;
template <class T, class Item, class Handler>
struct SendCase;
}  // namespace detail

// A bounded first-in, first-out queue for any number of senders and receivers. It must outlive
// every call on it. An item that is not sent stays with the caller, and an item that was handed
// over just as a deadline passed or a cancel came is delivered. Moving a T must not call Weft.
template <std::move_constructible T>
class Channel {
 public:
  // With capacity 0, a send waits until a receiver takes the item.
  explicit Channel(std::size_t capacity)
      : core_(capacity), items_(std::allocator<T>().allocate(capacity)) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() {
    for (std::size_t i = 0; i < core_.count; ++i) std::destroy_at(item(i));
    std::allocator<T>().deallocate(items_, core_.capacity);
  }

  // Waits for room. Fails with Error::closed, Error::cancelled or Error::timed_out.
  [[nodiscard, gnu::always_inline]] Result<> send(T&& value, Deadline deadline = {},
                                                  Site site = Site::current()) {
    using namespace detail;
    return with_one_branch([=, this, &value] [[gnu::always_inline]] () -> Result<> {
      step(Action::send, &core_, site, value);
      FiberRecord& self = blocking_fiber(site);
      if (self.is_cancelled()) [[unlikely]] {
        return refuse_cancelled();
      }
      Section section(*attached_thread());
      Waiter waiter;
      const Attempt attempt = put(section.thread(), value, &self, &waiter);
      if (attempt != Attempt::must_wait) [[likely]] {
        return finish(attempt, Error::full);
      }
      return wait(section, self, core_.senders, waiter, {ChannelCore::describe_send, &core_, site},
                  deadline);
    });
  }

  [[nodiscard, gnu::always_inline]] Result<> send(const T& value, Deadline deadline = {},
                                                  Site site = Site::current())
    requires std::copy_constructible<T>
  {
    return send(T(value), deadline, site);
  }

  // Waits for an item. Fails with Error::closed once the channel is closed and empty, or with
  // Error::cancelled or Error::timed_out.
  [[nodiscard, gnu::always_inline]] Result<T> recv(Deadline deadline = {},
                                                   Site site = Site::current()) {
    using namespace detail;
    return with_one_branch([=, this] [[gnu::always_inline]] () -> Result<T> {
      step(Action::recv, &core_, site);
      FiberRecord& self = blocking_fiber(site);
      if (self.is_cancelled()) [[unlikely]] {
        return refuse_cancelled();
      }
      std::optional<T> value;
      {
        Section section(*attached_thread());
        Waiter waiter;
        const Attempt attempt = get(section.thread(), value, &self, &waiter);
        const Result<> got = attempt != Attempt::must_wait
                                 ? finish(attempt, Error::empty)
                                 : wait(section, self, core_.receivers, waiter,
                                        {ChannelCore::describe_recv, &core_, site}, deadline);
        if (!got) [[unlikely]] {
          return failure(got.error());
        }
      }
      return Result<T>(std::in_place, std::move(*value));
    });
  }

  // These never wait, so isolates and other threads may call them too. In place of waiting they
  // fail with Error::full and Error::empty.
  [[nodiscard]] Result<> try_send(T&& value, Site site = Site::current()) {
    detail::step(detail::Action::send, &core_, site, value);
    const detail::Section section;
    return finish(put(section.thread(), value), Error::full);
  }

  [[nodiscard]] Result<> try_send(const T& value, Site site = Site::current())
    requires std::copy_constructible<T>
  {
    return try_send(T(value), site);
  }

  [[nodiscard]] Result<T> try_recv(Site site = Site::current()) {
    detail::step(detail::Action::recv, &core_, site);
    std::optional<T> value;
    {
      const detail::Section section;
      const Result<> got = finish(get(section.thread(), value), Error::empty);
      if (!got) return detail::failure(got.error());
    }
    return Result<T>(std::in_place, std::move(*value));
  }

  // Fails every waiting and later send. Receivers still get what is queued. Anyone may call it,
  // any number of times.
  void close(Site site = Site::current()) { core_.close(site); }

 private:
  template <class, class>
  friend struct detail::RecvCase;
  template <class, class, class>
  friend struct detail::SendCase;
  using Attempt = detail::ChannelCore::Attempt;

  struct NoGuest {
    explicit NoGuest(detail::ThreadState& /*thread*/) {}
  };
  using Guest = std::conditional_t<std::is_trivially_copyable_v<T>, NoGuest, detail::GuestCode>;

  [[gnu::always_inline]] T* item(std::size_t age) const {
    const std::size_t index = core_.first + age;
    return items_ + (index >= core_.capacity ? index - core_.capacity : index);
  }

  // These two enqueue `waiter`, if there is one, where they cannot finish.
  [[gnu::always_inline]] Attempt put(detail::ThreadState& thread, T& value,
                                     detail::FiberRecord* self = nullptr,
                                     detail::Waiter* waiter = nullptr) {
    detail::probe::send(reinterpret_cast<std::uintptr_t>(this));
    detail::WakeTicket receiver;
    {
      const detail::Hold hold(thread, core_.bias);
      [[maybe_unused]] const Guest guest(thread);
      if (core_.closed) [[unlikely]] {
        return Attempt::closed;
      }
      if (!has_waiter(core_.receivers)) {
        if (core_.count == core_.capacity) {
          if (waiter != nullptr) {
            enqueue(core_.senders, *waiter, self->next_wake(), std::addressof(value));
          }
          return Attempt::must_wait;
        }
        std::construct_at(item(core_.count), std::move(value));
        ++core_.count;
        return Attempt::moved;
      }
      static_cast<std::optional<T>*>(core_.receivers.front()->data)->emplace(std::move(value));
      receiver = serve_first(core_.receivers);
    }
    wake(thread, receiver);
    return Attempt::moved;
  }

  [[gnu::always_inline]] Attempt get(detail::ThreadState& thread, std::optional<T>& value,
                                     detail::FiberRecord* self = nullptr,
                                     detail::Waiter* waiter = nullptr) {
    detail::WakeTicket sender;
    {
      const detail::Hold hold(thread, core_.bias);
      [[maybe_unused]] const Guest guest(thread);
      const bool has_sender = has_waiter(core_.senders);
      if (core_.count == 0 && !has_sender) {
        if (core_.closed) [[unlikely]] {
          return Attempt::closed;
        }
        if (waiter != nullptr) enqueue(core_.receivers, *waiter, self->next_wake(), &value);
        return Attempt::must_wait;
      }
      if (core_.count != 0) {
        value.emplace(std::move(items_[core_.first]));
        std::destroy_at(items_ + core_.first);
        core_.first = core_.first + 1 == core_.capacity ? 0 : core_.first + 1;
        --core_.count;
        if (!has_sender) return Attempt::moved;
      }
      T& offered = *static_cast<T*>(core_.senders.front()->data);
      if (value) {
        std::construct_at(item(core_.count), std::move(offered));
        ++core_.count;
      } else {
        value.emplace(std::move(offered));
      }
      sender = serve_first(core_.senders);
    }
    wake(thread, sender);
    return Attempt::moved;
  }

  [[gnu::always_inline]] static Result<> finish(Attempt attempt, Error would_wait) {
    if (attempt == Attempt::moved) [[likely]] {
      return {};
    }
    return detail::failure(attempt == Attempt::closed ? Error::closed : would_wait);
  }

  [[gnu::always_inline]] Result<> wait(detail::Section& section, detail::FiberRecord& self,
                                       detail::List<detail::Waiter>& queue, detail::Waiter& waiter,
                                       detail::WaitReason reason, Deadline deadline) {
    using namespace detail;
    const Wakeup wakeup =
        await_turn(section, self, core_.bias, queue, waiter, reason, Cancellable::yes, deadline);
    if (wakeup != Wakeup::signalled) [[unlikely]] {
      return interrupted(wakeup);
    }
    if (waiter.data == nullptr) [[unlikely]] {
      return failure(Error::closed);
    }
    return {};
  }

  detail::ChannelCore core_;
  T* items_;
};

}  // namespace weft
