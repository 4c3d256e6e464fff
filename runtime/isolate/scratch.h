// Memory that lasts for one turn of a handler, and costs nothing to free. Each shard has
// IsolateSpec::scratch_bytes of it. Using it outside a handler traps.
#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <type_traits>

#include "weft/runtime/platform/site.h"

namespace weft {
namespace detail {
std::byte* take_scratch(std::size_t count, std::size_t size, std::size_t alignment, Site site);
}

// `count` value-initialised objects, or null if there is no room.
template <class T>
  requires std::is_trivially_destructible_v<T>
[[nodiscard]] T* scratch(std::size_t count = 1, Site site = Site::current()) {
  auto* start = reinterpret_cast<T*>(detail::take_scratch(count, sizeof(T), alignof(T), site));
  if (start != nullptr) std::uninitialized_value_construct_n(start, count);
  return start;
}

// The same memory, for std::pmr containers. It throws std::bad_alloc if there is no room.
std::pmr::memory_resource* scratch_resource();

}  // namespace weft
