#pragma once

#include <array>
#include <string>
#include <string_view>

namespace weft::props {

// Text of bounded length, which can lie in shared memory.
template <std::size_t kSize>
class Text {
 public:
  void assign(std::string_view text) {
    constexpr std::string_view kCut = "...";
    size_ = text.copy(bytes_.data(), kSize);
    if (text.size() > kSize) kCut.copy(bytes_.end() - kCut.size(), kCut.size());
  }
  std::string str() const { return {bytes_.data(), size_}; }

 private:
  std::size_t size_;
  std::array<char, kSize> bytes_;
};

}  // namespace weft::props
