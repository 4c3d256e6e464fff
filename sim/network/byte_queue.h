#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace weft::sim {

class ByteQueue {
 public:
  std::size_t size() const { return bytes_.size() - taken_; }
  bool empty() const { return size() == 0; }
  std::span<const std::byte> front(std::size_t count) const {
    return {bytes_.data() + taken_, count};
  }

  void push(std::span<const std::byte> bytes) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  void pop(std::size_t count) {
    taken_ += count;
    if (taken_ < size()) return;
    bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(taken_));
    taken_ = 0;
  }

  void keep_first(std::size_t count) { bytes_.resize(taken_ + count); }

 private:
  std::vector<std::byte> bytes_;
  std::size_t taken_ = 0;
};

}  // namespace weft::sim
