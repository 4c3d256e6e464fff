#include "weft/runtime/uring/provided_buffers.h"

#include <algorithm>
#include <atomic>

namespace weft::uring {
namespace {

constexpr std::size_t kFewestBuffers = 8;
constexpr std::size_t kMostBuffers = 1024;

}  // namespace

ProvidedBuffers::~ProvidedBuffers() {
  if (!entries_.empty()) detail::unmap_pages(entries_);
}

int ProvidedBuffers::attach(io_uring& ring) {
  const auto pages =
      detail::map_pages(detail::round_up_to_pages(kMostBuffers * sizeof(io_uring_buf)));
  if (!pages) return -ENOMEM;
  entries_ = *pages;
  io_uring_buf_reg registration{.ring_addr = reinterpret_cast<std::uintptr_t>(entries_.data()),
                                .ring_entries = kMostBuffers,
                                .bgid = kGroup};
  return io_uring_register_buf_ring(&ring, &registration, 0);
}

void ProvidedBuffers::grow() {
  const std::size_t before = buffers_.size();
  buffers_.resize(std::clamp(2 * before, kFewestBuffers, kMostBuffers));
  for (std::size_t id = before; id < buffers_.size(); ++id) offer(id);
}

Buffer ProvidedBuffers::take(unsigned id, std::size_t size) {
  Buffer filled = std::move(buffers_[id]);
  filled.truncate(size);
  offer(id);
  return filled;
}

// Not io_uring_buf_ring_add: in C++, some kernel headers put the array that it indexes at the wrong
// offset. The tail overlays the first entry's reserved field.
void ProvidedBuffers::offer(unsigned id) {
  buffers_[id] = Buffer(Buffer::kBlockSize);
  auto* entries = reinterpret_cast<io_uring_buf*>(entries_.data());
  const std::atomic_ref tail(entries[0].resv);
  const auto end = tail.load(std::memory_order_relaxed);
  io_uring_buf& entry = entries[end % kMostBuffers];
  entry.addr = reinterpret_cast<std::uintptr_t>(buffers_[id].bytes().data());
  entry.len = Buffer::kBlockSize;
  entry.bid = id;
  tail.store(end + 1, std::memory_order_release);  // The kernel then sees the entry.
}

}  // namespace weft::uring
