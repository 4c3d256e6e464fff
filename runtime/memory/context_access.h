// What the rest of the runtime may do to a Context.
#pragma once

#include <typeinfo>

#include "weft/runtime/memory/context.h"

namespace weft::detail {

// An interned value's entry.
struct Canon {
  const std::type_info* type;
  std::size_t hash;
  Context* pool;
};

using CanonMatcher = std::function<bool(const Canon&)>;

struct ContextAccess {
  template <class T, class... Args>
  static Result<T*> make_with_tail(Context& context, std::size_t tail, Args&&... args) {
    return context.make_with_tail<T>(tail, std::forward<Args>(args)...);
  }

  // Only one of its users may pin it. Anyone may unpin.
  static void pin(Context& context) { context.pins_.fetch_add(1, std::memory_order_relaxed); }
  // Release: whoever closes it sees all that we did.
  static void unpin(Context& context) { context.pins_.fetch_sub(1, std::memory_order_release); }
  // For a new user.
  static void share_and_pin(Context& context);

  // Whether it is current and not pinned.
  static bool may_leave(const Context& context) {
    return Context::current() == &context && context.pins_.load(std::memory_order_acquire) == 0;
  }
  // It must be current. Then `next` is.
  static void destroy(Context& context, Context* next);

  // Looks in the context's pool and those outside it. Failing that, `make` builds the entry, of
  // `size` bytes, in the pool that it is given.
  static Result<const Canon*> intern(Context& context, std::size_t hash,
                                     const CanonMatcher& matches, std::size_t size,
                                     const std::function<Result<Canon*>(Context&)>& make);

  // The value in the slot for `type`, which `make` builds at first. It pins the context.
  static Result<void*> lease(Context& context, const std::type_info& type,
                             const std::function<Result<void*>()>& make);
};

}  // namespace weft::detail
