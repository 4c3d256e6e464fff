// What becomes of a closed Context's memory.
#include <malloc.h>

#include "weft/runtime/context.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

#ifdef WEFT_ASAN

bool is_poisoned(const void* address) { return __asan_address_is_poisoned(address) != 0; }

TEST(ContextMemory, IsPoisonedUnlessItIsInUse) {
  const OpenContext parent = Context::open().value();
  OpenContext child = Context::open().value();
  const std::string_view before = child->copy("before").value();
  const std::string_view kept = child->copy("exactly 16 bytes").value();
  const std::string_view large = child->copy(std::string(10'000, 'x')).value();
  void* freed = child->allocate(8);
  child->deallocate(freed, 8);
  EXPECT_TRUE(is_poisoned(freed));
  EXPECT_TRUE(is_poisoned(std::to_address(kept.end())));
  EXPECT_FALSE(is_poisoned(before.data()) || is_poisoned(large.data()));
  EXPECT_OK(export_value(child, kept));
  EXPECT_OK(child.close());
  EXPECT_TRUE(is_poisoned(before.data()) && is_poisoned(large.data()));
  EXPECT_EQ(kept, "exactly 16 bytes");
}

#elif !defined(WEFT_TSAN)  // Only glibc's malloc tells how much it has given out.

// Each round fills `scratch` bytes, and keeps 32 of them.
std::size_t bytes_kept_for_each_export(std::size_t scratch) {
  constexpr std::size_t kRounds = 20'000;
  const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const OpenContext parent = Context::open().value();
  const std::size_t before = allocated();
  for (std::size_t round = 0; round < kRounds; ++round) {
    const OpenContext child = Context::open().value();
    for (std::size_t filled = 0; filled < scratch; filled += 256) {
      child->try_allocate(256).value();
      if (filled != round * 256 % scratch) continue;
      export_value(child, child->copy("the only result of a whole round").value()).value();
    }
  }
  EXPECT_EQ(parent->used(), 32 * kRounds);
  return (std::max(allocated(), before) - before) / kRounds;
}

TEST(ContextMemory, WhatStaysIsInProportionToWhatWasExported) {
  EXPECT_LT(bytes_kept_for_each_export(1024), 600U);
  EXPECT_LT(bytes_kept_for_each_export(64 * 1024UL), 600U);
}

#endif

}  // namespace
}  // namespace weft
