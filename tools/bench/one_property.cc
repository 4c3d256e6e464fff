// The least that a user compiles. baselines/one_property.cc is the same for rapidcheck alone.
#include <vector>

#include "weft/props/property.h"

WEFT_PROPERTY(Sum, HasEveryPart, (const std::vector<bool>& parts), .runs = 100) {
  weft::Mutex mutex;
  std::size_t count = 0;
  weft::TaskGroup group;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    group.spawn([&] {
      const weft::Lock lock(mutex);
      ++count;
    });
  }
  group.join();
  EXPECT_EQ(count, parts.size());
}
