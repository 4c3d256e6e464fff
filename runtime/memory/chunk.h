// The memory behind Contexts.
//
// A Context usually has whole chunks, and closing it recycles them. An exported allocation keeps
// its address, so its chunk is *split*: the rest becomes holes, which later Contexts use first.
// That is why what stays behind is in proportion to what was exported.
#pragma once

#include <cstddef>

#include "weft/runtime/platform/recycler.h"

namespace weft::detail {

// Everything in a chunk starts and ends at a multiple of this.
inline constexpr std::size_t kGranule = 16;
// Anything larger gets a chunk of its own.
inline constexpr std::size_t kLargestExtent = 4096 + 128;

struct Chunk;

// A part of a chunk that has one owner, who may give it back in pieces. It comes poisoned.
struct Extent {
  Chunk* chunk = nullptr;  // Null if there was no memory.
  std::byte* begin = nullptr;
  std::byte* end = nullptr;
};

// Of at least `size` bytes.
Extent take_extent(ThreadCaches& caches, std::size_t size);

// Before a part of an extent gets another owner. It may throw std::bad_alloc.
void prepare_to_split(ThreadCaches& caches, Chunk& chunk);

// Any thread may give back. Pieces are for a chunk that has been prepared.
void give_back(ThreadCaches& caches, const Extent& extent);

}  // namespace weft::detail
