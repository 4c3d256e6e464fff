#pragma once

#include <type_traits>
#include <utility>

#include "weft/runtime/fiber/lifecycle.h"

namespace weft {
namespace detail {

WaitText describe_join(const void* fiber);
std::string name_of(FiberRecord& fiber);

// Rethrows what the fiber threw, or says that it never ran.
[[gnu::cold]] std::unexpected<std::error_code> collect_failure(FiberRecord& fiber);

[[gnu::always_inline]] inline Result<> await_end(FiberRecord& fiber, Deadline deadline, Site site) {
  return with_one_branch([=, &fiber] [[gnu::always_inline]] () -> Result<> {
    step(Action::join, static_cast<Task*>(&fiber), site);
    Wakeup wakeup = Wakeup::signalled;
    {
      Section section;
      auto* self = static_cast<FiberRecord*>(section.thread().fiber);
      Waiter waiter;
      bool has_ended = false;
      {
        const Hold hold(section.thread(), fiber.bias);
        has_ended = fiber.has_ended();
        if (!has_ended && self != nullptr) enqueue(fiber.joiners, waiter, self->next_wake());
      }
      if (!has_ended) {
        if (&blocking_fiber(site) == &fiber) trap("a fiber cannot join itself", site);
        wakeup = await_turn(section, *self, fiber.bias, fiber.joiners, waiter,
                            {describe_join, &fiber, site}, Cancellable::yes, deadline);
      }
    }
    if (wakeup != Wakeup::signalled) [[unlikely]] {
      return wakeup == Wakeup::cancelled ? refuse_cancelled() : interrupted(wakeup);
    }
    if (fiber.state != FiberRecord::State::returned) [[unlikely]] {
      return collect_failure(fiber);
    }
    return {};
  });
}

}  // namespace detail

// A handle to a fiber that returns a T. Copies name the same fiber, any thread may use one, and it
// may outlive the runtime. Dropping every handle lets the fiber run on; if it then throws, that is
// reported.
template <class T = void>
class Fiber {
 public:
  Fiber() = default;
  explicit Fiber(detail::FiberRecord& record) : record_(&record) {}
  Fiber(const Fiber& other) : record_(other.record_) {
    if (record_ != nullptr) detail::add_reference(*record_);
  }
  Fiber(Fiber&& other) noexcept : record_(std::exchange(other.record_, nullptr)) {}
  Fiber& operator=(Fiber other) noexcept {
    std::swap(record_, other.record_);
    return *this;
  }
  ~Fiber() {
    if (record_ != nullptr) detail::drop_reference(*record_);
  }

  // Waits for the fiber to end, and gives a copy of its result or rethrows its exception. A result
  // that cannot be copied is taken. Any number of fibers may wait, and anyone may join a fiber that
  // has ended. Fails with Error::timed_out, or with Error::cancelled if the caller is cancelled or
  // the fiber was destroyed without running.
  [[nodiscard, gnu::always_inline]] Result<T> join(Deadline deadline = {},
                                                   Site site = Site::current()) const {
    if constexpr (std::is_void_v<T>) {
      return detail::await_end(record(site), deadline, site);
    } else if constexpr (std::is_copy_constructible_v<T>) {
      if (auto ended = detail::await_end(record(site), deadline, site); !ended) {
        return detail::failure(ended.error());
      }
      if (record_->result_taken) detail::trap("this fiber's result has been taken", site);
      return Result<T>(std::in_place, detail::ResultSlot<T>::in(*record_));
    } else {
      return take(deadline, site);
    }
  }

  // Like join(), but moves the result out. After that, joining or taking traps.
  [[nodiscard]] Result<T> take(Deadline deadline = {}, Site site = Site::current()) const
    requires(!std::is_void_v<T>)
  {
    if (auto ended = detail::await_end(record(site), deadline, site); !ended) {
      return detail::failure(ended.error());
    }
    if (record_->result_taken.exchange(true)) {
      detail::trap("this fiber's result has been taken", site);
    }
    return Result<T>(std::in_place, std::move(detail::ResultSlot<T>::in(*record_)));
  }

  // From now on the fiber's blocking calls fail with Error::cancelled.
  void cancel(Site site = Site::current()) const {
    detail::step(detail::Action::cancel, static_cast<detail::Task*>(&record(site)), site);
    detail::cancel(*record_);
  }

  // Queues a fiber that came from make_fiber(). Doing so twice traps.
  void schedule(Site site = Site::current()) const {
    detail::step(detail::Action::wake, static_cast<detail::Task*>(&record(site)), site);
    if (!detail::try_schedule(*record_)) detail::trap("this fiber has been scheduled before", site);
  }

  // The one that it was given, or such as "fiber#2.7" for the seventh that worker 2 made. Empty
  // once the fiber has ended.
  std::string name(Site site = Site::current()) const { return detail::name_of(record(site)); }

  template <class U>
  bool operator==(const Fiber<U>& other) const {
    return record_ == other.record_;
  }

  // False if default-constructed or moved from. Then it can only be compared.
  explicit operator bool() const { return record_ != nullptr; }

  // For the layers built on fibers.
  friend detail::FiberRecord& record_of(const Fiber& fiber, Site site) {
    return fiber.record(site);
  }

 private:
  template <class U>
  friend class Fiber;

  detail::FiberRecord& record(Site site) const {
    if (record_ == nullptr) [[unlikely]] {
      detail::trap("this Fiber handle is empty", site);
    }
    return *record_;
  }

  detail::FiberRecord* record_ = nullptr;
};

// The calling fiber, whatever it returns. Empty outside a fiber.
Fiber<> current_fiber();

}  // namespace weft
