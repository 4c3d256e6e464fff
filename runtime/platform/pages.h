// Address space. Both backends use the real thing: the simulator reuses it between runs.
#pragma once

#include <cstddef>
#include <span>

#include "weft/runtime/platform/error.h"

namespace weft::detail {

using Pages = std::span<std::byte>;

std::size_t round_up_to_pages(std::size_t size);

// Zeroed, and resident only where touched. `size` is a multiple of the page size.
[[nodiscard]] Result<Pages> map_pages(std::size_t size);
void unmap_pages(Pages pages);

// Makes any access fault.
[[nodiscard]] Result<> guard_pages(Pages pages);

// Gives the memory back. The pages stay mapped, and read as zeros; guards stay guards.
void release_pages(Pages pages);

// Asks for huge pages, for memory that is filled from one end.
void prefer_huge_pages(Pages pages);

}  // namespace weft::detail
