// A body with its own stack, driven by whoever owns it. It needs no scheduler.
#pragma once

#include <exception>
#include <expected>
#include <new>
#include <optional>

#include "weft/runtime/execution/stack.h"
#include "weft/runtime/execution/wake.h"
#include "weft/runtime/platform/trap.h"

namespace weft {

// What a body returned, or threw.
template <class T>
using Outcome = std::expected<T, std::exception_ptr>;

// Memory with a guard below each allocation, recycled. Any thread may use it.
std::pmr::memory_resource& guarded_stacks();

namespace detail {

template <class T>
struct PackageOf : Package {
  using Package::Package;
  std::optional<Outcome<T>> outcome;

 protected:
  ~PackageOf() = default;
};

template <class T, ExecutionKind kKind, class Body, class OnReady>
class FullPackage final : public PackageOf<T> {
 public:
  FullPackage(std::pmr::memory_resource& memory, std::span<std::byte> allocation, Body&& body,
              OnReady&& on_ready)
      : PackageOf<T>(kKind, memory, allocation, reinterpret_cast<std::byte*>(this)),
        body_(std::move(body)),
        on_ready_(std::move(on_ready)) {}

 private:
  void run_body() noexcept override {
    BasicParker<kKind> parker(*this);
    try {
      if constexpr (std::is_void_v<T>) {
        std::invoke(*body_, parker);
        this->outcome.emplace();
      } else {
        this->outcome.emplace(std::in_place, std::invoke(*body_, parker));
      }
    } catch (...) {
      this->outcome.emplace(std::unexpect, std::current_exception());
    }
    body_.reset();
  }

  void discard_body() noexcept override {
    body_.reset();
    if (this->outcome && !*this->outcome) {
      report_uncollected("a cancelled Execution", this->outcome->error());
    }
    this->outcome.reset();
  }

  void call_on_ready() override { std::invoke(*on_ready_); }
  void discard_on_ready() noexcept override { on_ready_.reset(); }

  std::optional<Body> body_;
  std::optional<OnReady> on_ready_;
};

}  // namespace detail

// Move-only. Executions nest, and each body has its own current Context, at first none. Destroying
// a dormant one cancels it: its body runs here until it returns, and on_ready is not called.
template <class T, ExecutionKind kKind>
class BasicExecution {
 public:
  BasicExecution() = default;
  explicit BasicExecution(detail::PackageOf<T>& package) : package_(&package) {}

  // Marks a fresh Execution ready and calls on_ready, without running the body.
  void notify_initial() { get().notify_initial(); }

  // Runs a fresh or ready Execution until it ends or parks. Then calls one of
  // on_complete(Outcome<T>) and on_suspend(the dormant Execution), neither of which may park or
  // block.
  template <std::invocable<Outcome<T>> OnComplete, std::invocable<BasicExecution> OnSuspend>
  [[gnu::always_inline]] void drive(OnComplete&& on_complete, OnSuspend&& on_suspend) && {
    auto& package = get();
    BasicExecution self = std::move(*this);
    if (package.activate()) {
      Outcome<T> outcome = std::move(*package.outcome);
      package.outcome.reset();
      self = {};
      const detail::CallbackScope scope(&self);
      std::invoke(std::forward<OnComplete>(on_complete), std::move(outcome));
    } else {
      package.expect_wake();
      const std::unique_ptr<detail::Package, PublishPark> publish_afterwards(&package);
      const detail::CallbackScope scope(&self);
      std::invoke(std::forward<OnSuspend>(on_suspend), std::move(self));
    }
  }

  // False once moved from or driven.
  explicit operator bool() const { return package_ != nullptr; }

 private:
  struct Abandon {
    void operator()(detail::Package* package) const { package->abandon(); }
  };
  struct PublishPark {
    void operator()(detail::Package* package) const { package->publish_park(); }
  };

  detail::PackageOf<T>& get() const {
    if (!package_) detail::trap("this Execution is empty: it is running, finished or moved from");
    return *package_;
  }

  std::unique_ptr<detail::PackageOf<T>, Abandon> package_;
};

template <class T>
using Execution = BasicExecution<T, ExecutionKind::transferable>;
template <class T>
using LocalExecution = BasicExecution<T, ExecutionKind::local>;

// Makes one allocation from `memory`, stack included, and starts nothing. `body` takes a Parker&,
// or a LocalParker& with make_execution<ExecutionKind::local>. `on_ready` is called, on the waker's
// thread, each time that the Execution may be driven again; it must not drive it. Fails with
// Error::no_memory.
template <ExecutionKind kKind = ExecutionKind::transferable,
          std::invocable<BasicParker<kKind>&> Body, std::invocable OnReady,
          class T = std::invoke_result_t<Body&, BasicParker<kKind>&>>
[[nodiscard]] Result<BasicExecution<T, kKind>> make_execution(
    Body body, OnReady on_ready, std::pmr::memory_resource& memory = guarded_stacks(),
    std::size_t stack_size = detail::kDefaultStackSize) {
  using Package = detail::FullPackage<T, kKind, Body, OnReady>;
  constexpr std::size_t kAlignment = Package::kAlignment;
  static_assert(alignof(Package) <= kAlignment, "an Execution's body may be aligned to 64 bytes");
  if (stack_size > detail::kMostStackSize) return detail::failure(Error::no_memory);
  stack_size = std::max(stack_size, detail::kLeastStackSize) / kAlignment * kAlignment;
  const std::size_t size = stack_size + sizeof(Package);
  std::byte* start = nullptr;
  try {
    start = static_cast<std::byte*>(memory.allocate(size, kAlignment));
  } catch (const std::bad_alloc&) {
    return detail::failure(Error::no_memory);
  }
  try {
    return BasicExecution<T, kKind>(*new (start + stack_size) Package(
        memory, {start, size}, std::move(body), std::move(on_ready)));
  } catch (...) {
    memory.deallocate(start, size, kAlignment);
    throw;
  }
}

}  // namespace weft
