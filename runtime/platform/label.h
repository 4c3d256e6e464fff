#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>

namespace weft::detail {

// Of a fiber or an isolate.
inline constexpr std::size_t kLongestName = 256;

// A short text that a signal handler may build. What does not fit is dropped.
class Label {
 public:
  Label& operator<<(std::string_view text) {
    size_ += text.copy(bytes_.data() + size_, bytes_.size() - size_);
    return *this;
  }

  Label& operator<<(std::uint64_t number) {
    std::array<char, 20> digits{};
    return *this << std::string_view(digits.begin(),
                                     std::to_chars(digits.begin(), digits.end(), number).ptr);
  }

  std::string_view text() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 512> bytes_{};
  std::size_t size_ = 0;
};

}  // namespace weft::detail
