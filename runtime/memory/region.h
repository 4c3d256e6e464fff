#pragma once

#include <cstddef>

#include "weft/runtime/platform/pages.h"

namespace weft::detail {

// Zeroed memory, reserved once and handed out from its start. It is resident only as far as it has
// been used. Lightly used regions are recycled, so that a simulated boot makes no system call.
class Region {
 public:
  Region() = default;
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  // Call at most once.
  [[nodiscard]] Result<> reserve(std::size_t size);

  std::byte* data() const { return pages_.data(); }
  std::size_t capacity() const { return capacity_; }
  std::size_t used() const { return used_; }

  // The next `size` bytes, or null.
  std::byte* extend(std::size_t size) {
    if (size > capacity_ - used_) return nullptr;
    used_ += size;
    return pages_.data() + (used_ - size);
  }

 private:
  Pages pages_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
};

}  // namespace weft::detail
