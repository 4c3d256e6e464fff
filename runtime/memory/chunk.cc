#include "weft/runtime/memory/chunk.h"

#include <array>
#include <bit>
#include <mutex>
#include <tuple>

#include "weft/runtime/memory/recycled.h"
#include "weft/runtime/platform/list.h"

namespace weft::detail {
namespace {

constexpr std::size_t kChunkSize = std::size_t{16} * 1024;
constexpr std::size_t kGranules = kChunkSize / kGranule;
// Smaller holes are not worth a visit.
constexpr std::size_t kLeastHole = 512;

using Chunks = Recycled<&ThreadCaches::chunks, kChunkSize, kGranule, 256>;

// Which granules of a split chunk have no owner.
class FreeMap {
 public:
  struct Run {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  void clear() { words_ = {}; }

  void flip(Run run) {
    for (std::size_t at = run.first, end = at + run.count; at < end;) {
      const std::size_t bits = std::min(64 - at % 64, end - at);
      words_[at / 64] ^= ~std::uint64_t{0} >> (64 - bits) << at % 64;
      at += bits;
    }
  }

  Run longest() const {
    Run best;
    for (std::size_t first = next(0, true); first < kGranules;) {
      const std::size_t end = next(first, false);
      if (end - first > best.count) best = {first, end - first};
      first = next(end, true);
    }
    return best;
  }

 private:
  std::size_t next(std::size_t at, bool is_free) const {
    for (; at < kGranules; at += 64 - at % 64) {
      const std::uint64_t word = (is_free ? words_[at / 64] : ~words_[at / 64]) >> at % 64;
      if (word != 0) return at + std::countr_zero(word);
    }
    return kGranules;
  }

  std::array<std::uint64_t, kGranules / 64> words_;
};

}  // namespace

// At the start of its memory. Once it has a home, that home's mutex guards it.
struct alignas(kGranule) Chunk {
  std::byte* granule(std::size_t index) {
    return reinterpret_cast<std::byte*>(this) + index * kGranule;
  }

  std::size_t owned;  // The bytes that have not been given back.
  bool is_large;
  bool is_listed;
  Holes* home;  // Null until it is split.
  Chunk* next;
  Chunk* previous;
  FreeMap free;
};

// The split chunks of one thread, or of one that has ended. It is never destroyed.
class Holes {
 public:
  bool may_have_any() const { return has_any_.load(std::memory_order_relaxed); }

  [[gnu::noinline]] Extent take(std::size_t size) {
    const std::lock_guard lock(mutex_);
    while (Chunk* chunk = chunks_.front()) {
      const FreeMap::Run run = chunk->free.longest();
      if (run.count * kGranule >= std::max(size, kLeastHole)) {
        chunk->free.flip(run);
        chunk->owned += run.count * kGranule;
        return {chunk, chunk->granule(run.first), chunk->granule(run.first + run.count)};
      }
      unlist(*chunk);  // Until more of it is given back.
    }
    return {};
  }

  // Returns whether that was the last piece.
  [[gnu::noinline]] bool put(Extent piece) {
    Chunk& chunk = *piece.chunk;
    const std::size_t size = piece.end - piece.begin;
    const std::lock_guard lock(mutex_);
    unlist(chunk);
    chunk.owned -= size;
    if (chunk.owned == 0 || chunk.is_large) return chunk.owned == 0;
    chunk.free.flip({(piece.begin - chunk.granule(0)) / kGranule, size / kGranule});
    chunks_.push_front(chunk);
    chunk.is_listed = true;
    has_any_.store(true, std::memory_order_relaxed);
    return false;
  }

 private:
  void unlist(Chunk& chunk) {
    if (std::exchange(chunk.is_listed, false)) chunks_.remove(chunk);
    has_any_.store(!chunks_.empty(), std::memory_order_relaxed);
  }

  std::mutex mutex_;
  List<Chunk> chunks_;
  std::atomic<bool> has_any_ = false;  // Only a hint.
};

Extent take_extent(ThreadCaches& caches, std::size_t size) {
  const bool is_large = size > kLargestExtent;
  if (!is_large && caches.holes != nullptr && caches.holes->may_have_any()) {
    if (const Extent hole = caches.holes->take(size); hole.chunk != nullptr) return hole;
  }
  void* memory =
      is_large ? ::operator new(sizeof(Chunk) + size, std::nothrow) : Chunks::take(caches);
  if (memory == nullptr) return {};
  auto* chunk = new (memory) Chunk;
  chunk->owned = is_large ? size : kChunkSize - sizeof(Chunk);
  chunk->is_large = is_large;
  chunk->home = nullptr;
  auto* begin = reinterpret_cast<std::byte*>(chunk + 1);
  poison(begin, chunk->owned);
  return {chunk, begin, begin + chunk->owned};
}

void prepare_to_split(ThreadCaches& caches, Chunk& chunk) {
  if (chunk.home != nullptr) return;
  if (caches.holes == nullptr) {
    const Unwatched unwatched;
    caches.holes = new Holes;
  }
  chunk.free.clear();
  chunk.is_listed = false;
  chunk.home = caches.holes;
}

void give_back(ThreadCaches& caches, const Extent& extent) {
  auto [chunk, begin, end] =
      std::tuple(extent.chunk, extent.begin, extent.end);  // It may lie in itself.
  poison(begin, end - begin);
  if (chunk->home != nullptr && !chunk->home->put({chunk, begin, end})) return;
  chunk->is_large ? ::operator delete(chunk) : Chunks::give_back(caches, chunk);
}

}  // namespace weft::detail
