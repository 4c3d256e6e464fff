#pragma once

#include <cstdint>

namespace weft::detail {

// What a worker runs: a fiber or an isolate.
struct Task {
  // User-provided, so that derived records may use the padding.
  constexpr Task() noexcept {}  // NOLINT(modernize-use-equals-default)

  Task* next = nullptr;
  Task* previous = nullptr;
  std::uint32_t tag = 0;  // The observer's own number for this task.
};

}  // namespace weft::detail
