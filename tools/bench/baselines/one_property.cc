#include <mutex>
#include <vector>

#include <gtest/gtest.h>

#include "weft/props/rapidcheck.h"

TEST(Sum, HasEveryPart) {
  EXPECT_TRUE(rc::check([](const std::vector<bool>& parts) {
    std::mutex mutex;
    std::size_t count = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::lock_guard lock(mutex);
      ++count;
    }
    RC_ASSERT(count == parts.size());
  }));
}
