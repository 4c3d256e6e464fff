// Lets a trace show the value that an operation carries.
#pragma once

#include <ostream>
#include <type_traits>
#include <typeinfo>

#include "weft/runtime/platform/observer.h"

namespace weft::detail {

struct Payload {
  const std::type_info* type;
  const void* value;
  void (*print)(std::ostream&, const void* value);  // Null if only the type can be shown.
};

// Pointers are left out: an address differs from one process to the next.
template <class T>
concept Printable =
    !requires(T value) { *value; } && requires(std::ostream& out, const T& value) { out << value; };

template <class T>
Payload payload_of(const T& value) {
  if constexpr (Printable<T>) {
    return {&typeid(T), &value,
            [](std::ostream& out, const void* shown) { out << *static_cast<const T*>(shown); }};
  } else {
    return {&typeid(T), nullptr, nullptr};
  }
}

template <class T>
[[gnu::always_inline]] inline void step(Action action, const void* object, Site site,
                                        const T& value) {
  if (is_observed()) [[unlikely]] {
    const Payload payload = payload_of(value);
    hooks.observer->step(action, object, site, &payload);
  }
}

}  // namespace weft::detail
