// What a Context puts before each object that it makes, to destroy it and to export it.
#pragma once

#include <memory>

#include "weft/runtime/memory/exporter.h"

namespace weft::detail {

struct Object;

// A function that the type lacks is null.
struct ObjectKind {
  void (*destroy)(Object&);
  void (*export_members)(Object&, Exporter&);
};

struct Object {
  const ObjectKind* kind = nullptr;  // Null until it has been built.
};

// An object that has a destructor.
struct Mortal : Object {
  Mortal* next;
  Mortal* previous;
};

template <class T>
struct Boxed : std::conditional_t<std::is_trivially_destructible_v<T>, Object, Mortal> {
  template <class... Args>
  explicit Boxed(std::in_place_t /*tag*/, Args&&... args) : value(std::forward<Args>(args)...) {}

  T value;
};

template <class T>
inline constexpr ObjectKind kind_of = [] {
  ObjectKind kind{};
  if constexpr (!std::is_trivially_destructible_v<T>) {
    kind.destroy = [](Object& object) { std::destroy_at(&static_cast<Boxed<T>&>(object).value); };
  }
  if constexpr (Exportable<T>) {
    kind.export_members = [](Object& object, Exporter& exporter) {
      exporter.nested(static_cast<Boxed<T>&>(object).value);
    };
  }
  return kind;
}();

}  // namespace weft::detail
