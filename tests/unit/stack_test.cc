#include <sys/resource.h>

#include <algorithm>
#include <vector>

#include "weft/runtime/execution.h"
#include "weft/runtime/memory/sanitizers.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

using detail::Stack;
using detail::StackPool;

Stack& take(StackPool& pool) {
  std::error_code error;
  return *pool.take(*detail::this_thread().caches, error);
}

void give_back(Stack& stack) { StackPool::give_back(*detail::this_thread().caches, stack); }

void touch(std::byte* place) { *static_cast<volatile std::byte*>(place) = std::byte{1}; }

TEST(Stacks, AreRecycled) {
  StackPool& pool = StackPool::of(detail::kDefaultStackSize, 1);
  Stack& first = take(pool);
  give_back(first);
  EXPECT_EQ(&take(pool), &first);
  EXPECT_NE(&take(pool), &first);
}

TEST(Stacks, HaveAGuardBelow) {
  const Stack& stack = take(StackPool::of(detail::kDefaultStackSize, 8192));
  touch(stack.bottom);
  EXPECT_DEATH(touch(stack.bottom - 1), "");
  EXPECT_DEATH(touch(stack.bottom - 8192), "");
}

TEST(Stacks, IdleOnesGiveTheirMemoryBack) {
  StackPool& pool = StackPool::of(detail::kLeastStackSize, 1);
  std::vector<Stack*> stacks(5000);
  for (Stack*& stack : stacks) touch((stack = &take(pool))->bottom);
  std::vector<const std::byte*> bottoms;
  for (Stack* stack : stacks) {
    bottoms.push_back(stack->bottom);
    give_back(*stack);
  }
  EXPECT_GT(std::ranges::count_if(bottoms,
                                  [](const std::byte* bottom) { return *bottom == std::byte{0}; }),
            2500);
}

// Sanitizers reserve terabytes, so they cannot live with a limit on address space.
#if !defined(WEFT_ASAN) && !defined(WEFT_TSAN)
TEST(Stacks, RunningOutIsAnError) {
  const auto spawn_until_refused = [] {
    Runtime runtime({.workers = 1});
    const rlimit limit{.rlim_cur = rlim_t{4} << 30U, .rlim_max = rlim_t{4} << 30U};
    setrlimit(RLIMIT_AS, &limit);
    Result<Fiber<>> fiber;
    while ((fiber = runtime.spawn({.stack_size = std::size_t{1} << 28U}, [] {}))) {
    }
    std::_Exit(fiber.error() == Error::no_memory ? 0 : 1);
  };
  EXPECT_EXIT(spawn_until_refused(), testing::ExitedWithCode(0), "");
}
#endif

}  // namespace
}  // namespace weft
