#include "weft/runtime/execution/execution.h"

namespace weft {
namespace {

using detail::Stack;
using detail::StackPool;

// An allocation is the bottom of a stack, right above the guard, and is followed by a pointer to
// that stack's record.
class GuardedStacks final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    const std::size_t page = detail::round_up_to_pages(1);
    if (alignment > page || size > 2 * detail::kMostStackSize) throw std::bad_alloc();
    if (detail::is_injected(detail::Injection::no_memory)) throw std::bad_alloc();
    // The extra page holds the record, however it is staggered.
    const Result<Stack*> stack =
        StackPool::of(size + page, detail::kDefaultGuardSize).take(*detail::this_thread().caches);
    if (!stack) throw std::bad_alloc();
    std::construct_at(trailer((*stack)->bottom, size), *stack);
    return (*stack)->bottom;
  }

  void do_deallocate(void* start, std::size_t size, std::size_t /*alignment*/) override {
    StackPool::give_back(*detail::this_thread().caches, **trailer(start, size));
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  static Stack** trailer(void* start, std::size_t size) {
    return static_cast<Stack**>(start) + (size + sizeof(void*) - 1) / sizeof(void*);
  }
};

}  // namespace

std::pmr::memory_resource& guarded_stacks() {
  static auto* const resource = new GuardedStacks;
  return *resource;
}

}  // namespace weft
