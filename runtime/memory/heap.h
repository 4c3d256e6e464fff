// The allocations of one Context: making them, finding one by any address in it, and handing one to
// another heap. Its user does the locking.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "weft/runtime/memory/chunk.h"
#include "weft/runtime/platform/sanitizers.h"

namespace weft::detail {

// Sizes past this are refused, so that sums of them cannot overflow.
inline constexpr std::size_t kLargestAllocation = std::size_t{1} << 48U;

// What an allocation takes, and counts for.
constexpr std::size_t footprint(std::size_t size) {
  return (size + kGranule - (size != 0 ? 1 : 0)) & ~(kGranule - 1);
}

struct Allocation {
  Extent extent;
  bool is_object;  // It starts with an Object.

  std::size_t size() const { return extent.end - extent.begin; }
};

class Heap {
 public:
  using Adopted = std::map<const std::byte*, Allocation>;

  Heap() = default;
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  [[gnu::always_inline]] bool has_room(std::size_t size) const {
    return size <= kLargestExtent &&
           footprint(size) + kOverhead <= static_cast<std::size_t>(table_ - cursor_);
  }

  // After has_room(). The result is aligned to a granule.
  [[gnu::always_inline]] std::byte* bump(std::size_t size, bool is_object) {
    std::byte* start = cursor_;
    cursor_ = start + footprint(size) + kRedZone;
    table_ -= sizeof(Entry);
    record(table_, (start - span_) / kGranule, footprint(size) / kGranule, is_object);
    unpoison(start, size);
    return start;
  }

  // Null if there is no memory.
  std::byte* allocate(std::size_t size, std::size_t alignment, bool is_object);

  std::optional<Allocation> find(const void* address);

  // A move: each of the first two may throw std::bad_alloc, and changes nothing that shows.
  static void prepare_move(const Allocation& allocation, Adopted& moved);
  void prepare_to_adopt();
  void disown(const Allocation& allocation);
  void adopt(Adopted& moved);

 private:
  struct Span;
  struct Index;

  // A span's allocations grow up from its start, and their entries down from its end.
  struct Entry {
    std::uint32_t offset : 16;  // In granules, as is the size.
    std::uint32_t size : 14;    // 0 if it is the only one, and reaches to the table.
    std::uint32_t is_object : 1;
    std::uint32_t has_moved : 1;
  };

#ifdef WEFT_ASAN
  static constexpr std::size_t kRedZone = kGranule;
#else
  static constexpr std::size_t kRedZone = 0;
#endif
  static constexpr std::size_t kOverhead = sizeof(Entry) + kRedZone;

  [[gnu::always_inline]] static void record(std::byte* place, std::uint32_t offset,
                                            std::uint32_t size, bool is_object) {
    unpoison(place, sizeof(Entry));
    new (place) Entry{offset, size, is_object ? 1U : 0U, 0};
  }

  Span* add_span(std::size_t size);
  void give_back_rest(ThreadCaches& caches, const Span& span) const;
  Span* span_at(const std::byte* address);
  std::span<Entry> entries_of(const Span& span) const;
  std::pair<Span*, Entry*> entry_at(const std::byte* address);

  // The span that is being filled.
  std::byte* span_ = nullptr;
  std::byte* cursor_ = nullptr;
  std::byte* table_ = nullptr;

  Span* newest_ = nullptr;
  Index* index_ = nullptr;  // Made at need.
};

}  // namespace weft::detail
