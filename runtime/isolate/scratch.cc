#include "weft/runtime/isolate/scratch.h"

#include "weft/runtime/isolate/shard.h"
#include "weft/runtime/platform/sanitizers.h"

namespace weft {
namespace {

class ScratchResource final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    if (void* start = detail::take_scratch(1, size, alignment, {})) return start;
    throw std::bad_alloc();
  }
  void do_deallocate(void* /*start*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

constinit ScratchResource resource;

}  // namespace

std::byte* detail::take_scratch(std::size_t count, std::size_t size, std::size_t alignment,
                                Site site) {
  Turn& turn = Turn::current("scratch memory", site);
  Region& memory = turn.arena.shard().scratch;
  const std::size_t top = turn.scratch_top();
  if (turn.scratch_used == 0) poison(memory.data() + top, memory.used() - top);

  void* start = memory.data() + top;
  std::size_t room = memory.capacity() - top;
  if (__builtin_mul_overflow(count, size, &size) || !std::align(alignment, size, start, room)) {
    return nullptr;
  }
  const std::size_t end = memory.capacity() - room + size;
  if (end > memory.used()) memory.extend(end - memory.used());
  turn.scratch_used += end - top;
  unpoison(start, size);
  return static_cast<std::byte*>(start);
}

std::pmr::memory_resource* scratch_resource() { return &resource; }

}  // namespace weft
