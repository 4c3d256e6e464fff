// What the runtime knows of an isolate's C++ type.
#pragma once

#include <atomic>
#include <typeinfo>

#include "weft/runtime/isolate/envelope.h"
#include "weft/runtime/isolate/origins.h"

namespace weft::detail {

// A small number for each type, from the first boot that has it; until then, 0. It depends on the
// process's history, so it stays out of ids.
template <class T>
inline constinit std::atomic<unsigned> type_number = 0;

template <class T>
inline constinit Origins origins_of;

// A function that the type lacks is null.
struct IsolateType {
  const std::type_info* name;
  std::string_view (*short_name)();
  Origins* origins;
  std::atomic<unsigned>* number;
  std::size_t size;
  std::size_t alignment;
  void (*destroy)(void* isolate);

  Next (*resume)(void* isolate);
  Next (*shut_down)(void* isolate);
};

// For a message that has no envelope.
template <class T, class M>
constexpr Next (*prompt_for())(void*) {
  if constexpr (has_handler<T, M>) {
    return [](void* isolate) {
      return call_handler([&] { return static_cast<T*>(isolate)->on(M()); });
    };
  }
  return nullptr;
}

template <class T>
constexpr IsolateType describe_type() {
  IsolateType type{.name = &typeid(T),
                   .short_name = []() -> std::string_view {
                     static const auto& name = *new std::string(describe(typeid(T)));
                     return name;
                   },
                   .origins = &origins_of<T>,
                   .number = &type_number<T>,
                   .size = sizeof(T),
                   .alignment = alignof(T),
                   .resume = prompt_for<T, Resume>(),
                   .shut_down = prompt_for<T, Shutdown>()};
  if constexpr (!std::is_trivially_destructible_v<T>) {
    type.destroy = [](void* isolate) { std::destroy_at(static_cast<T*>(isolate)); };
  }
  return type;
}

}  // namespace weft::detail
