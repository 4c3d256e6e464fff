#pragma once

#include <gmock/gmock.h>

#include "weft/props/examine.h"
#include "weft/runtime/fiber.h"

namespace weft::props {

using namespace std::chrono_literals;
using sim::FailureKind;
using testing::ElementsAre;
using testing::HasSubstr;

template <class Body>
Finding find(const Body& body, const PropertyOptions& options = {}) {
  const Subject subject = make_subject(body, options);
  return examine({subject}, {.most_runs = options.runs});
}

inline std::optional<FailureKind> kind_of(const Finding& finding) {
  if (!finding.run.failure) return std::nullopt;
  return finding.run.failure->kind;
}

// Each fiber adds its amount with a load and a store, so one can undo another.
inline void add_racily(const std::vector<int>& amounts) {
  Atomic<long> total;
  long expected = 0;
  TaskGroup group;
  for (const int amount : amounts) {
    expected += amount;
    group.spawn([&total, amount] { total.store(total.load() + amount); });
  }
  group.join();
  EXPECT_EQ(total.load(), expected);
}

}  // namespace weft::props
