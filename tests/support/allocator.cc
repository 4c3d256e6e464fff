#include "weft/tests/support/allocator.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "weft/runtime/platform/sanitizers.h"

namespace {

std::atomic<long> allocations = 0;
constinit thread_local unsigned until_refusal = 0;

}  // namespace

namespace weft {

long allocations_so_far() { return allocations; }

AllocationRefusal::AllocationRefusal(unsigned nth) : nth_(nth) { until_refusal = nth; }
AllocationRefusal::~AllocationRefusal() { until_refusal = 0; }
bool AllocationRefusal::has_happened() const { return nth_ != 0 && until_refusal == 0; }

}  // namespace weft

#ifndef WEFT_TSAN

namespace {
constexpr std::align_val_t kUsual{__STDCPP_DEFAULT_NEW_ALIGNMENT__};
}

void* operator new(std::size_t size, std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  const unsigned left = until_refusal;
  if (left != 0) --until_refusal;
  if (left == 1) return nullptr;
  void* memory = nullptr;
  return posix_memalign(&memory, static_cast<std::size_t>(std::max(alignment, kUsual)), size) == 0
             ? memory
             : nullptr;
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  if (void* memory = operator new(size, alignment, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t size, const std::nothrow_t& tag) noexcept {
  return operator new(size, kUsual, tag);
}
void* operator new(std::size_t size) { return operator new(size, kUsual); }

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

#endif
