#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace weft::sim {

// The ranges of a file that have disk space. A hole has none.
class Extents {
 public:
  // How far from `start` towards `end` a write gets with `free` more bytes.
  std::uint64_t reach(std::uint64_t start, std::uint64_t end, std::uint64_t free) const {
    for (auto range = first_from(start); range != ends_.end() && range->first < end; ++range) {
      const std::uint64_t hole = std::max(range->first, start) - start;
      if (hole > free) break;
      free -= hole;
      start = range->second;
    }
    return std::min(end, start + std::min(free, end));
  }

  // Returns how much it took.
  std::uint64_t add(std::uint64_t start, std::uint64_t end) {
    std::uint64_t before = 0;
    for (auto range = first_from(start); range != ends_.end() && range->first <= end;
         range = ends_.erase(range)) {
      start = std::min(start, range->first);
      end = std::max(end, range->second);
      before += range->second - range->first;
    }
    ends_[start] = end;
    return end - start - before;
  }

  // Returns how much it freed.
  std::uint64_t cut(std::uint64_t size) {
    std::uint64_t freed = 0;
    while (!ends_.empty() && ends_.rbegin()->second > size) {
      const auto [start, end] = *ends_.rbegin();
      freed += end - std::max(start, size);
      start < size ? void(ends_[start] = size) : void(ends_.erase(start));
    }
    return freed;
  }

 private:
  using Ends = std::map<std::uint64_t, std::uint64_t>;

  // The first that ends at `offset` or later.
  Ends::const_iterator first_from(std::uint64_t offset) const {
    const auto after = ends_.upper_bound(offset);
    return after != ends_.begin() && std::prev(after)->second >= offset ? std::prev(after) : after;
  }

  Ends ends_;  // By their starts.
};

}  // namespace weft::sim
