// How an Execution's body goes dormant, and how it is made ready again.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <variant>

#include "weft/runtime/execution/package.h"
#include "weft/runtime/platform/error.h"

namespace weft {

template <ExecutionKind kKind>
class BasicParker;

// The right to end one park. Move-only; it may be used or dropped at any time, wherever its
// Execution may be. It keeps the Execution's allocation (not its body) alive, so the memory
// resource must outlive it.
template <ExecutionKind kKind>
class BasicWake {
 public:
  BasicWake() = default;

  // Makes the Execution ready and calls its on_ready, here. It never runs the body. It does
  // nothing if that park is over, the Execution is gone, or this Wake is empty.
  void wake() && {
    if (const auto package = std::move(package_)) package->wake(ticket_);
  }

  explicit operator bool() const { return package_ != nullptr; }

 private:
  friend class BasicParker<kKind>;
  struct Unpin {
    void operator()(detail::Package* package) const { package->unpin(); }
  };

  explicit BasicWake(detail::Package& package)
      : package_(&package), ticket_(package.issue_wake()) {}

  std::unique_ptr<detail::Package, Unpin> package_;
  detail::ParkState::Ticket ticket_ = 0;
};

// An Execution's body gets one. Only that body may use it.
template <ExecutionKind kKind>
class BasicParker {
  using Wake = BasicWake<kKind>;

 public:
  explicit BasicParker(detail::Package& package) : package_(package) {}
  BasicParker(const BasicParker&) = delete;
  BasicParker& operator=(const BasicParker&) = delete;
  ~BasicParker() = default;

  // Gives `register_wake` this park's Wake, and goes dormant. Whatever `register_wake` returns is
  // a guard, destroyed just before the body continues. Fails with Error::cancelled once the
  // Execution has been destroyed; the body must then return.
  template <std::invocable<Wake> Register>
  [[nodiscard, gnu::always_inline]] Result<> park(Register&& register_wake) {
    if (!package_.begin_park()) return detail::failure(Error::cancelled);
    [[maybe_unused]] const auto guard = call(std::forward<Register>(register_wake));
    if (!package_.suspend()) return detail::failure(Error::cancelled);
    return {};
  }

 private:
  template <class Register>
  auto call(Register&& register_wake) try {
    const detail::CallbackScope scope(this);
    if constexpr (std::is_void_v<std::invoke_result_t<Register, Wake>>) {
      std::invoke(std::forward<Register>(register_wake), Wake(package_));
      return std::monostate();
    } else {
      return std::invoke(std::forward<Register>(register_wake), Wake(package_));
    }
  } catch (...) {
    package_.withdraw_wake();
    throw;
  }

  detail::Package& package_;
};

using Wake = BasicWake<ExecutionKind::transferable>;
using Parker = BasicParker<ExecutionKind::transferable>;
using LocalWake = BasicWake<ExecutionKind::local>;
using LocalParker = BasicParker<ExecutionKind::local>;

}  // namespace weft
