#include "weft/runtime/memory/export.h"

namespace weft::detail {

Context* destination_of(Context& source) {
  return Context::current() == &source ? source.parent() : nullptr;
}

Context* destination_of(const SealedContext& source) {
  // What the value has inherited must outlive it.
  const Context* parent = context_of(source).parent();
  const Context* outer = Context::current();
  while (outer != nullptr && outer != parent) outer = outer->parent();
  return outer == parent ? Context::current() : nullptr;
}

}  // namespace weft::detail
