// Hashing and random numbers whose output is the same with every compiler and library.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::sim {

inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// The finaliser of SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111eb;
  return bits ^ bits >> 31U;
}

constexpr std::uint64_t combine(std::uint64_t hash, std::uint64_t value) {
  return scramble(hash + kGoldenRatio * (value + 1));
}

constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0;
  for (const char c : text) hash = combine(hash, static_cast<unsigned char>(c));
  return hash;
}

class Random {
 public:
  constexpr explicit Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() { return scramble(state_ += kGoldenRatio); }
  constexpr std::uint32_t below(std::uint32_t bound) { return (next() >> 32U) * bound >> 32U; }
  constexpr bool one_in(std::uint32_t count) { return below(count) == 0; }

 private:
  std::uint64_t state_;
};

}  // namespace weft::sim
