#pragma once

#include <cstdint>

namespace weft::detail {

// What a worker runs: a fiber or an isolate.
struct Task {
  static constexpr unsigned kTagBits = 24;

  // User-provided, so that derived records may use the padding.
  constexpr Task() noexcept {}  // NOLINT(modernize-use-equals-default)

  Task* next = nullptr;
  Task* previous = nullptr;
  std::uint32_t tag : kTagBits = 0;  // The observer's own number for this task.
  std::uint32_t origin : 8 = 0;      // An isolate's spawn site, as its type numbers them.
};

}  // namespace weft::detail
