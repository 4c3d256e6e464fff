// The kernel grants some workers their rings and refuses the next.
#include <dlfcn.h>

#include <liburing.h>

#include "weft/tests/support/descriptors.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/tracked.h"

namespace {
int rings_left = -1;  // Negative for no limit.
int refusal = 0;
}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int io_uring_queue_init_params(unsigned entries, io_uring* ring, io_uring_params* parameters) {
  if (rings_left == 0) return -refusal;
  if (rings_left > 0) --rings_left;
  const auto real = reinterpret_cast<decltype(&io_uring_queue_init_params)>(
      dlsym(RTLD_NEXT, "io_uring_queue_init_params"));
  return real(entries, ring, parameters);
}

namespace weft {
namespace {

TEST(Rings, ARefusalNamesItsCauseAndUndoesTheEarlierOnes) {
  SKIP_WITHOUT_IO_URING();
  const std::ptrdiff_t before = open_descriptors();
  for (const auto& [number, cure] : {std::pair(ENOMEM, "ulimit -l"), std::pair(EPERM, "seccomp")}) {
    for (const int granted : {0, 1, 15}) {
      Census census;
      rings_left = granted;
      refusal = number;
      EXPECT_THAT(
          problem_of(Runtime({.workers = 16}).run([token = census.token()] { ADD_FAILURE(); })),
          testing::HasSubstr(cure));
      EXPECT_EQ(census.alive(), 0);
      EXPECT_EQ(open_descriptors(), before);
    }
  }
  rings_left = -1;
}

}  // namespace
}  // namespace weft
