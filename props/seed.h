// Everything that one run of the search depends on. It is plain data, and may lie in shared memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace weft::props {

// Tokens depend on the numbering, so new ones go last.
enum class Method : std::uint8_t { random_walk, pct, pos, surw, postpone };
inline constexpr unsigned kMethods = 5;

template <class T, std::size_t kRoom>
class ShortList {
 public:
  const T* begin() const { return items_.data(); }
  const T* end() const { return items_.data() + size_; }
  std::size_t size() const { return size_; }
  bool is_full() const { return size_ == kRoom; }
  // The default where there is none.
  T operator[](std::size_t index) const { return index < size_ ? items_[index] : T(); }

  // Does nothing if it is full.
  void add(T item) {
    if (!is_full()) items_[size_++] = item;
  }
  void keep_first(std::size_t count) { size_ = std::min<std::size_t>(count, size_); }

  bool operator==(const ShortList& other) const { return std::ranges::equal(*this, other); }

 private:
  std::uint8_t size_ = 0;
  std::array<T, kRoom> items_{};
};

// After so many choices, the run goes on under another seed.
struct Fork {
  std::uint32_t choice;
  std::uint32_t seed;

  bool operator==(const Fork&) const = default;
};

struct Seed {
  std::uint64_t value = 0;    // For the arguments and the strategy.
  std::uint32_t size = 0;     // rapidcheck's, for the arguments.
  std::uint32_t horizon = 0;  // How many decisions the strategy expects.
  Method method = Method::random_walk;
  ShortList<std::uint64_t, 9> aim;  // What earlier runs have told the method.
  ShortList<Fork, 24> forks;

  bool operator==(const Seed&) const = default;
};

}  // namespace weft::props
