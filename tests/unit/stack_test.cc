#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "weft/runtime/execution.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/seccomp.h"

namespace weft {
namespace {

using detail::Stack;
using detail::StackPool;

Stack& take(StackPool& pool) { return *pool.take(*detail::this_thread().caches).value(); }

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
  std::vector<std::byte*> bottoms;
  for (Stack* stack : stacks) {
    bottoms.push_back(stack->bottom);
    give_back(*stack);
  }
  const auto is_resident = [](std::byte* page) {
    unsigned char state = 0;
    return mincore(page, 1, &state) == 0 && (state & 1U) != 0;
  };
  EXPECT_LT(std::ranges::count_if(bottoms, is_resident), 2500);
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

TEST(Stacks, KeepTheirGuardOnAnOldKernelAndNameItsLimit) {
  long most_mappings = 0;
  std::ifstream("/proc/sys/vm/max_map_count") >> most_mappings;
  if (most_mappings > 1'100'000) GTEST_SKIP() << "vm.max_map_count is out of reach";
  const auto take_until_refused = [] {
    ASSERT_TRUE(refuse_system_call(SYS_madvise, EINVAL));
    StackPool& pool = StackPool::of(detail::kLeastStackSize * 2, 1);
    const Stack& first = take(pool);
    Result<Stack*> taken;
    while (taken) taken = pool.take(*detail::this_thread().caches);
    std::fputs(taken.error().message().c_str(), stderr);
    touch(first.bottom - 1);
  };
  EXPECT_EXIT(take_until_refused(), testing::KilledBySignal(SIGSEGV), "vm.max_map_count");
}
#endif

}  // namespace
}  // namespace weft
