#include "weft/tests/linking/tally.h"

#include "weft/runtime/fiber.h"

namespace tally {

int count_to_two(bool locks) {
  weft::Mutex mutex;
  weft::Atomic<int> count;
  const auto add = [&] {
    if (locks) mutex.lock();
    count.store(count.load() + 1);
    if (locks) mutex.unlock();
  };
  weft::TaskGroup group;
  group.spawn(add);
  group.spawn(add);
  group.join();
  return count.load();
}

}  // namespace tally
