#include "weft/runtime/memory/region.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "weft/runtime/platform/observer.h"
#include "weft/runtime/platform/sanitizers.h"

namespace weft::detail {
namespace {

constexpr std::size_t kMostSpares = 1024;
constexpr std::size_t kMostBytesToClear = std::size_t{64} * 1024;
// So much stays in small pages, so that light use stays light.
constexpr std::size_t kSmallPagesUpTo = std::size_t{2} * 1024 * 1024;

struct Spares {
  std::mutex mutex;
  std::vector<Pages> regions;
};

Spares& spares() {
  static auto* const instance = new Spares;
  return *instance;
}

Pages take_spare(std::size_t size) {
  auto& [mutex, regions] = spares();
  const std::lock_guard lock(mutex);
  const auto found = std::ranges::find(regions.rbegin(), regions.rend(), size, &Pages::size);
  if (found == regions.rend()) return {};
  const Pages pages = std::exchange(*found, regions.back());
  regions.pop_back();
  return pages;
}

bool keep_spare(Pages pages, std::size_t used) {
  if (used > kMostBytesToClear) return false;
  std::memset(pages.data(), 0, used);
  auto& [mutex, regions] = spares();
  const std::lock_guard lock(mutex);
  if (regions.size() == kMostSpares) return false;
  regions.push_back(pages);
  return true;
}

}  // namespace

Result<> Region::reserve(std::size_t size) {
  if (size == 0) return {};
  const std::size_t rounded = round_up_to_pages(size);
  pages_ = take_spare(rounded);
  if (pages_.empty()) {
    const Result<Pages> mapped = map_pages(rounded);
    if (!mapped) return failure(mapped.error());
    pages_ = *mapped;
    // The advice splits the mapping, and a simulated node that crashes leaves its mappings behind.
    if (rounded > kSmallPagesUpTo && !is_observed())
      prefer_huge_pages(pages_.subspan(kSmallPagesUpTo));
  }
  capacity_ = size;
  return {};
}

Region::~Region() {
  if (pages_.empty()) return;
  unpoison(pages_.data(), used_);
  if (!keep_spare(pages_, used_)) unmap_pages(pages_);
}

}  // namespace weft::detail
