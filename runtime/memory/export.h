// Moving a value out of a Context before it closes.
//
// Whatever the value reaches in that Context keeps its address and gets a new owner. What lies
// elsewhere is left alone. Values in the Context's own pool are interned again, so use the value
// that is returned.
//
// A failure leaves the value with the source, as well as all that contains the part that failed;
// the parts that had been exported stay so. The errors are Error::size_limit, Error::no_memory,
// Error::not_exportable (an object without an exporter), Error::bad_state, and an exporter's own.
#pragma once

#include "weft/runtime/memory/export_run.h"
#include "weft/runtime/memory/open_context.h"

namespace weft {
namespace detail {

// Null in the cases that export_value() calls a bad state.
Context* destination_of(Context& source);
Context* destination_of(const SealedContext& source);

template <class T>
Result<std::decay_t<T>> export_to(Context& from, Context* to, T&& value) {
  if (to == nullptr) return failure(Error::bad_state);
  // The caller's own rvalue, which a failure must leave to it, or else a copy.
  std::conditional_t<std::is_same_v<T, std::decay_t<T>>, T&, std::decay_t<T>> root = value;
  const Result<> done = Export::run(from, *to, [&](Exporter& exporter) { exporter.nested(root); });
  if (!done) return failure(done.error());
  return Result<std::decay_t<T>>(std::in_place, std::move(root));
}

}  // namespace detail

// To its parent. It is a bad state if it has none, or is not current.
template <class T>
  requires Exportable<std::decay_t<T>>
[[nodiscard]] Result<std::decay_t<T>> export_value(Context& source, T&& value) {
  return detail::export_to(source, detail::destination_of(source), std::forward<T>(value));
}

// To the caller's current Context. It is a bad state if there is none, or if the sealed one has a
// parent that is neither that Context nor one outside it.
template <class T>
  requires Exportable<std::decay_t<T>>
[[nodiscard]] Result<std::decay_t<T>> export_value(SealedContext& source, T&& value) {
  return detail::export_to(context_of(source), detail::destination_of(source),
                           std::forward<T>(value));
}

}  // namespace weft
