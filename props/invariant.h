#pragma once

#include <functional>

#include "weft/runtime/platform/site.h"

namespace weft {

// While one lives, `check` is called after every step of every task and node, and fails the run as
// a property's body would: with EXPECT_ or always(). It may read plain memory and Atomics, and must
// not block or change anything. It is for inside a property.
class [[nodiscard]] Invariant {
 public:
  explicit Invariant(std::function<void()> check);
  Invariant(const Invariant&) = delete;
  Invariant& operator=(const Invariant&) = delete;
  ~Invariant();

 private:
  std::function<void()> check_;
};

}  // namespace weft
