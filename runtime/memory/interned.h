// Immutable values that are stored once.
//
// The outermost Context, and each isolated one, has a pool. A value is looked for in the nearest
// pool and those outside it, and is otherwise added to the nearest, where it lives until that one
// closes. It counts against the limit of the Context that adds it.
#pragma once

#include <concepts>
#include <functional>

#include "weft/runtime/memory/export_run.h"

namespace weft {

template <class T>
class Interned;

namespace detail {

template <class T>
struct CanonOf : Canon {
  CanonOf(Canon entry, const T& original) : Canon(entry), value(original) {
    // The characters follow the entry.
    if constexpr (std::same_as<T, std::string_view>) {
      auto* start = reinterpret_cast<char*>(this + 1);
      value = {start, original.copy(start, original.size())};
    }
  }

  // A view of interned text may be exported like any other.
  void export_members(Exporter& /*exporter*/)
    requires std::same_as<T, std::string_view>
  {}

  T value;
};

template <class T>
Result<const Canon*> intern_value(Context& context, const T& value) {
  const std::size_t hash = std::hash<T>()(value);
  std::size_t tail = 0;
  if constexpr (std::same_as<T, std::string_view>) tail = value.size();
  const auto matches = [&](const Canon& canon) {
    return *canon.type == typeid(T) && static_cast<const CanonOf<T>&>(canon).value == value;
  };
  const auto make = [&](Context& pool) -> Result<Canon*> {
    return ContextAccess::make_with_tail<CanonOf<T>>(pool, tail, Canon{&typeid(T), hash, &pool},
                                                     value);
  };
  return ContextAccess::intern(context, hash, std::ref(matches), sizeof(Boxed<CanonOf<T>>) + tail,
                               std::ref(make));
}

}  // namespace detail

// A pointer to an interned value. It is empty if default-constructed.
template <class T>
class Interned {
 public:
  Interned() = default;
  explicit Interned(const detail::Canon* canon) : canon_(canon) {}

  const T* get() const {
    return canon_ != nullptr ? &static_cast<const detail::CanonOf<T>*>(canon_)->value : nullptr;
  }
  const T& operator*() const { return *get(); }
  const T* operator->() const { return get(); }
  explicit operator bool() const { return canon_ != nullptr; }

  // The value's, which an export does not change.
  std::size_t hash() const { return canon_ != nullptr ? canon_->hash : 0; }

  // Within one pool it compares two pointers.
  bool operator==(Interned other) const {
    return canon_ == other.canon_ || (*this && other && canon_->pool != other.canon_->pool &&
                                      hash() == other.hash() && **this == *other);
  }

  void export_members(Exporter& exporter) {
    detail::Export& run = run_of(exporter);
    const detail::Canon* exported = run.reintern(canon_, [&]() -> Result<const detail::Canon*> {
      T value = **this;
      if constexpr (Exportable<T> && !std::same_as<T, std::string_view>) exporter.nested(value);
      if (run.has_failed()) return detail::failure(Error::not_exportable);
      return detail::intern_value(run.to(), value);
    });
    if (exported != canon_) canon_ = exported;
  }

 private:
  const detail::Canon* canon_ = nullptr;
};

// Copies the characters. Fails with Error::size_limit or Error::no_memory.
[[nodiscard]] Result<Interned<std::string_view>> intern(Context& context, std::string_view text);

// Copies the value, which has a std::hash and must not point into a Context, except through
// Interned members that its exporter names. Its == must not block.
template <std::copyable T>
  requires std::equality_comparable<T> && (!std::convertible_to<const T&, std::string_view>)
[[nodiscard]] Result<Interned<T>> intern(Context& context, const T& value) {
  const Result<const detail::Canon*> canon = detail::intern_value(context, value);
  if (!canon) return detail::failure(canon.error());
  return Interned<T>(*canon);
}

}  // namespace weft

template <class T>
struct std::hash<weft::Interned<T>> {  // NOLINT(bugprone-std-namespace-modification): it is
                                       // allowed.
  std::size_t operator()(weft::Interned<T> value) const { return value.hash(); }
};
