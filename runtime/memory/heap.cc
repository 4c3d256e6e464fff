#include "weft/runtime/memory/heap.h"

#include <algorithm>
#include <ranges>

#include "weft/runtime/platform/thread_state.h"

namespace weft::detail {
namespace {

constexpr std::size_t kLargestAlignment = std::size_t{512} * 1024;
// So many spans are quicker to scan than to index.
constexpr int kMostUnindexed = 8;

std::byte* align_up(std::byte* place, std::size_t alignment) {
  return place + ((0 - reinterpret_cast<std::uintptr_t>(place)) & (alignment - 1));
}

// The last entry that starts at or before `address`, if any.
template <class Map>
auto* at_or_before(Map& map, const std::byte* address) {
  const auto after = map.upper_bound(address);
  return after == map.begin() ? nullptr : &std::prev(after)->second;
}

bool contains(const Extent& extent, const std::byte* address) {
  return !std::less()(address, extent.begin) && std::less()(address, extent.end);
}

}  // namespace

// At the start of its extent.
struct alignas(kGranule) Heap::Span {
  Extent extent_of(const Entry& entry) const {
    std::byte* begin = extent.begin + entry.offset * kGranule;
    return {extent.chunk, begin, begin + (entry.size != 0 ? entry.size * kGranule : only_size)};
  }

  Extent extent;
  Span* older;
  std::byte* table;  // Unless it is being filled.
  std::size_t only_size;
  bool has_moved;
};

struct Heap::Index {
  std::map<const std::byte*, Span*> spans;
  Span* newest_indexed = nullptr;
  Adopted adopted;
};

Heap::~Heap() {
  ThreadCaches& caches = *this_thread().caches;
  while (newest_ != nullptr) {
    const Span& span = *std::exchange(newest_, newest_->older);
    span.has_moved ? give_back_rest(caches, span) : give_back(caches, span.extent);
  }
  if (index_ == nullptr) return;
  for (const auto& [start, allocation] : index_->adopted) give_back(caches, allocation.extent);
  delete index_;
}

[[gnu::noinline]] void Heap::give_back_rest(ThreadCaches& caches, const Span& span) const {
  // The first and last pieces hold the span and its table, so they go last.
  Extent first{};
  Extent rest = span.extent;
  for (const Entry& entry : entries_of(span) | std::views::reverse) {
    if (entry.has_moved == 0) continue;
    const Extent moved = span.extent_of(entry);
    const Extent gap{rest.chunk, std::exchange(rest.begin, moved.end), moved.begin};
    if (first.chunk == nullptr) {
      first = gap;
    } else if (gap.begin != gap.end) {
      give_back(caches, gap);
    }
  }
  give_back(caches, first);
  give_back(caches, rest);
}

[[gnu::always_inline]] inline Heap::Span* Heap::add_span(std::size_t size) {
  const Extent extent = take_extent(*this_thread().caches, size);
  if (extent.chunk == nullptr) return nullptr;
  unpoison(extent.begin, sizeof(Span));
  return newest_ = new (extent.begin)
             Span{{extent.chunk, extent.begin, extent.end}, newest_, extent.end, 0, false};
}

std::byte* Heap::allocate(std::size_t size, std::size_t alignment, bool is_object) {
  if (alignment > kLargestAlignment) return nullptr;
  const std::size_t padded = footprint(size) + std::max(alignment, kGranule) - kGranule;
  if (!has_room(padded)) {
    const std::size_t needed = footprint(sizeof(Span) + padded + kOverhead);
    Span* span = add_span(needed);
    if (span == nullptr) return nullptr;
    if (needed > kLargestExtent) {
      std::byte* start = align_up(span->extent.begin + sizeof(Span), alignment);
      span->only_size = footprint(size);
      span->table -= sizeof(Entry);
      record(span->table, (start - span->extent.begin) / kGranule, 0, is_object);
      unpoison(start, size);
      return start;
    }
    if (span_ != nullptr) reinterpret_cast<Span*>(span_)->table = table_;
    span_ = span->extent.begin;
    cursor_ = span_ + sizeof(Span);
    table_ = span->table;
  }
  cursor_ = align_up(cursor_, alignment);
  return bump(size, is_object);
}

// The newest first.
std::span<Heap::Entry> Heap::entries_of(const Span& span) const {
  return {reinterpret_cast<Entry*>(span.extent.begin == span_ ? table_ : span.table),
          reinterpret_cast<Entry*>(span.extent.end)};
}

Heap::Span* Heap::span_at(const std::byte* address) {
  Span* indexed = index_ != nullptr ? index_->newest_indexed : nullptr;
  Span* found = nullptr;
  int scanned = 0;
  for (Span* span = newest_; span != indexed && found == nullptr; span = span->older, ++scanned) {
    if (contains(span->extent, address)) found = span;
  }
  if (scanned > kMostUnindexed) try {
      prepare_to_adopt();
      for (Span* span = newest_; span != indexed; span = span->older) {
        index_->spans.emplace(span->extent.begin, span);
      }
      index_->newest_indexed = newest_;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): scanning works too.
    }
  if (found != nullptr || indexed == nullptr) return found;
  Span** before = at_or_before(index_->spans, address);
  return before != nullptr && contains((*before)->extent, address) ? *before : nullptr;
}

std::pair<Heap::Span*, Heap::Entry*> Heap::entry_at(const std::byte* address) {
  Span* span = span_at(address);
  if (span == nullptr) return {};
  const std::span<Entry> entries = entries_of(*span);
  const auto entry = std::ranges::partition_point(
      entries, [&](const Entry& each) { return span->extent_of(each).begin > address; });
  const bool is_ours =
      entry != entries.end() && entry->has_moved == 0 && contains(span->extent_of(*entry), address);
  return {span, is_ours ? &*entry : nullptr};
}

std::optional<Allocation> Heap::find(const void* address) {
  const auto* place = static_cast<const std::byte*>(address);
  if (const auto [span, entry] = entry_at(place); entry != nullptr) {
    return Allocation{span->extent_of(*entry), entry->is_object != 0};
  }
  const Allocation* adopted = index_ != nullptr ? at_or_before(index_->adopted, place) : nullptr;
  if (adopted == nullptr || !contains(adopted->extent, place)) return std::nullopt;
  return *adopted;
}

void Heap::prepare_move(const Allocation& allocation, Adopted& moved) {
  prepare_to_split(*this_thread().caches, *allocation.extent.chunk);
  moved.emplace(allocation.extent.begin, allocation);
}

void Heap::prepare_to_adopt() {
  if (index_ == nullptr) index_ = new Index;
}

void Heap::disown(const Allocation& allocation) {
  if (const auto [span, entry] = entry_at(allocation.extent.begin); entry != nullptr) {
    entry->has_moved = 1;
    span->has_moved = true;
  } else {
    index_->adopted.erase(allocation.extent.begin);
  }
}

void Heap::adopt(Adopted& moved) { index_->adopted.merge(moved); }

}  // namespace weft::detail
