// The two owners that a Context can have. Both are move-only, and empty once they have let go.
#pragma once

#include <memory>

#include "weft/runtime/memory/context.h"

namespace weft {
namespace detail {

[[noreturn, gnu::cold]] void trap_empty_owner();

struct CloseOrTrap {
  void operator()(Context* context) const;
};

struct CloseSealed {
  void operator()(Context* context) const;
};

}  // namespace detail

// A Context that nobody works in, on its way to a receiver that will export from it. Any thread may
// destroy it, which closes the Context. Until then its parent cannot be closed.
class SealedContext {
 public:
  SealedContext() = default;

  explicit operator bool() const { return context_ != nullptr; }

  friend Context& context_of(const SealedContext& sealed) {
    if (!sealed.context_) detail::trap_empty_owner();
    return *sealed.context_;
  }

 private:
  friend class OpenContext;

  std::unique_ptr<Context, detail::CloseSealed> context_;
};

// Leaving its scope closes the Context, and traps where close() would fail.
class [[nodiscard]] OpenContext {
 public:
  OpenContext() = default;
  explicit OpenContext(Context& context) : context_(&context) {}

  // Null if empty. The three after it trap then.
  Context* get() const { return context_.get(); }
  Context& operator*() const {
    if (!context_) [[unlikely]] {
      detail::trap_empty_owner();
    }
    return *context_;
  }
  Context* operator->() const { return &**this; }
  operator Context&() const { return **this; }

  // Runs destructors, reclaims all that has not been exported, and makes the parent current. Fails
  // with Error::bad_state, and leaves it open, if it is not current or is pinned: by a Lease, by a
  // fiber that was given it, or by a sealed child.
  [[nodiscard]] Result<> close();

  // Makes the parent current, and keeps the contents for a receiver. Fails as close() does.
  [[nodiscard]] Result<SealedContext> seal();

  explicit operator bool() const { return context_ != nullptr; }

 private:
  std::unique_ptr<Context, detail::CloseOrTrap> context_;
};

}  // namespace weft
