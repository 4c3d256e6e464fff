#pragma once

#include <memory>

#include "weft/runtime/memory/context_access.h"

namespace weft {

// The use of one slot of a Context, which cannot be closed meanwhile. Move-only. It excludes no
// other lease of that slot.
template <class T>
class [[nodiscard]] Lease {
 public:
  Lease() = default;
  Lease(T& value, Context& context) : value_(&value, {&context}) {}

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }
  explicit operator bool() const { return value_ != nullptr; }

 private:
  struct Unpin {
    void operator()(T* /*value*/) const { detail::ContextAccess::unpin(*context); }
    Context* context;
  };

  std::unique_ptr<T, Unpin> value_;
};

// Each Context has one slot for each type, for a cache. The first lease builds the T there from
// `args`, and closing the Context destroys it. Fails with Error::size_limit or Error::no_memory, or
// with Error::bad_state while the Context closes.
template <class T, class... Args>
[[nodiscard]] Result<Lease<T>> lease(Context& context, Args&&... args) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): an argument may be a string literal.
  const auto make = [&]() -> Result<void*> { return context.make<T>(std::forward<Args>(args)...); };
  const Result<void*> value = detail::ContextAccess::lease(context, typeid(T), std::ref(make));
  if (!value) return detail::failure(value.error());
  return Lease<T>(*static_cast<T*>(*value), context);
}

}  // namespace weft
