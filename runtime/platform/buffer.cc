#include "weft/runtime/platform/buffer.h"

#include <algorithm>
#include <new>

#include "weft/runtime/platform/thread_state.h"

namespace weft {
namespace {

void free_blocks(detail::Batch batch) {
  while (batch.first != nullptr) {
    ::operator delete(std::exchange(batch.first, batch.first->next_free));
  }
}

constexpr std::size_t kBlocksKept = 4096;
constinit detail::Depot blocks(kBlocksKept, free_blocks);

}  // namespace

Buffer::Buffer(std::size_t size) : size_(size) {
  const bool is_block = size <= kBlockSize;
  void* memory = is_block ? detail::this_thread().caches->buffers.take(blocks) : nullptr;
  if (memory == nullptr) memory = ::operator new(std::max(size, kBlockSize));
  memory_ = {static_cast<std::byte*>(memory),
             Release{is_block ? Release::Origin::block : Release::Origin::heap}};
}

Buffer Buffer::aligned(std::size_t size) {
  Buffer buffer;
  buffer.memory_ = {static_cast<std::byte*>(::operator new(size, std::align_val_t(kAlignment))),
                    Release{Release::Origin::aligned}};
  buffer.size_ = size;
  return buffer;
}

Buffer::Buffer(std::span<const std::byte> bytes) : Buffer(bytes.size()) {
  std::ranges::copy(bytes, memory_.get());
}

void Buffer::Release::operator()(std::byte* memory) const {
  if (origin == Origin::heap) return ::operator delete(memory);
  if (origin == Origin::aligned) return ::operator delete(memory, std::align_val_t(kAlignment));
  detail::this_thread().caches->buffers.put(*new (memory) detail::Recyclable, blocks);
}

}  // namespace weft
