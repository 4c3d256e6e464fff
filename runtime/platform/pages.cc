#include "weft/runtime/platform/pages.h"

#include <sys/mman.h>
#include <unistd.h>

namespace weft::detail {

std::size_t round_up_to_pages(std::size_t size) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return (size + page - 1) & ~(page - 1);
}

Result<Pages> map_pages(std::size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return failure(Error::no_memory);
  // A huge page would make every stack in it resident.
  madvise(start, size, MADV_NOHUGEPAGE);
  return Pages(static_cast<std::byte*>(start), size);
}

void unmap_pages(Pages pages) { munmap(pages.data(), pages.size()); }

Result<> guard_pages(Pages pages) {
  // MADV_GUARD_INSTALL, from Linux 6.13. Unlike mprotect, it does not split the mapping.
  constexpr int kGuardInstall = 102;
  if (madvise(pages.data(), pages.size(), kGuardInstall) == 0) return {};
  if (mprotect(pages.data(), pages.size(), PROT_NONE) == 0) return {};
  return failure(Error::too_many_mappings);
}

void release_pages(Pages pages) { madvise(pages.data(), pages.size(), MADV_DONTNEED); }

void prefer_huge_pages(Pages pages) { madvise(pages.data(), pages.size(), MADV_HUGEPAGE); }

}  // namespace weft::detail
