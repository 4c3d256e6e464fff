// Where isolates were spawned, in the one byte that a slot has to spare.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "weft/runtime/platform/site.h"

namespace weft::detail {

// The sites that have spawned one type. Any thread may use it. Number 0 is the empty site, and
// stands for all beyond the 255th.
class Origins {
 public:
  std::uint8_t number_of(std::uintptr_t site_bits) {
    for (std::size_t number = 1; site_bits != 0 && number < sites_.size(); ++number) {
      std::uintptr_t found = sites_[number];
      if (found == 0 && sites_[number].compare_exchange_strong(found, site_bits)) return number;
      if (found == site_bits) return number;
    }
    return 0;
  }

  Site site(std::uint8_t number) const { return std::bit_cast<Site>(sites_[number].load()); }

 private:
  std::array<std::atomic<std::uintptr_t>, 256> sites_{};
};

// Spares an arena the search while one site keeps spawning.
class LastOrigin {
 public:
  [[gnu::always_inline]] std::uint8_t number_of(Site site, Origins& origins) {
    if (const auto bits = std::bit_cast<std::uintptr_t>(site); bits != site_bits_) [[unlikely]] {
      site_bits_ = bits;
      number_ = origins.number_of(bits);
    }
    return number_;
  }

 private:
  std::uintptr_t site_bits_ = 0;
  std::uint8_t number_ = 0;
};

}  // namespace weft::detail
