#include "weft/runtime/memory/interned.h"

#include "weft/runtime/memory/context_extras.h"

namespace weft {

using namespace detail;

namespace {

const Canon* look_up(const ContextExtras* pool, std::size_t hash, const CanonMatcher& matches) {
  if (pool == nullptr) return nullptr;
  for (auto [entry, end] = pool->interned.equal_range(hash); entry != end; ++entry) {
    if (matches(*entry->second)) return entry->second;
  }
  return nullptr;
}

}  // namespace

Result<const Canon*> ContextAccess::intern(
    Context& context, std::size_t hash, const CanonMatcher& matches, std::size_t size,
    const std::function<Result<Canon*>(Context&)>& make) try {
  for (const Context* inside = &context; inside != nullptr; inside = inside->pool_->parent_) {
    const Context& pool = *inside->pool_;
    if (pool.is_closing_) return failure(Error::bad_state);  // Its values may be gone.
    const auto guard = pool.lock();
    if (const Canon* known = look_up(pool.extras_, hash, matches)) return known;
  }

  // The pool charges its own limits. Those in between never get this back, and end sooner.
  Context& pool = *context.pool_;
  if (!Budget::take(context.budget_, pool.budget_, footprint(size))) {
    return failure(Error::size_limit);
  }
  const Result<Canon*> made = make(pool);
  if (!made) return Budget::give(context.budget_, pool.budget_, footprint(size)), made;

  const auto guard = pool.lock();
  if (const Canon* rival = pool.is_shared_ ? look_up(pool.extras_, hash, matches) : nullptr) {
    return rival;
  }
  return pool.extras().interned.emplace(hash, *made)->second;
} catch (const std::bad_alloc&) {
  return failure(Error::no_memory);
}

Result<Interned<std::string_view>> intern(Context& context, std::string_view text) {
  const Result<const Canon*> canon = intern_value(context, text);
  if (!canon) return failure(canon.error());
  return Interned<std::string_view>(*canon);
}

}  // namespace weft
