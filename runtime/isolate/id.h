#pragma once

#include <compare>
#include <cstdint>

namespace weft {
namespace detail {

// An id is, from the top: 46 bits of serial, 8 of type and 10 of shard. The serial is a generation
// above a slot number, which takes only the bits that its arena needs.
inline constexpr unsigned kShardBits = 10;
inline constexpr unsigned kAddressBits = 18;
inline constexpr std::uint64_t kAddressMask = (std::uint64_t{1} << kAddressBits) - 1;
inline constexpr unsigned kMostTypes = 255;  // The last number is that of the empty id.

constexpr unsigned shard_of(std::uint64_t id) { return id & ((1U << kShardBits) - 1); }
constexpr unsigned type_of(std::uint64_t id) { return (id & kAddressMask) >> kShardBits; }

}  // namespace detail

// Names one isolate of one runtime, of any type, and never a later one in the same slot.
class IsolateId {
 public:
  constexpr IsolateId() = default;

  // For Weft's own use.
  struct Bits {
    std::uint64_t value;
  };
  constexpr explicit IsolateId(Bits bits) : bits_(bits.value) {}

  // False for the id that names nobody. It says nothing of whether the isolate still lives.
  constexpr explicit operator bool() const { return bits_ != detail::kAddressMask; }
  constexpr unsigned shard() const { return detail::shard_of(bits_); }
  // For hashing and printing.
  constexpr std::uint64_t bits() const { return bits_; }

  constexpr auto operator<=>(const IsolateId&) const = default;

 private:
  std::uint64_t bits_ = detail::kAddressMask;
};

}  // namespace weft
