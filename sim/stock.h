#pragma once

#include <memory>
#include <vector>

namespace weft::sim {

// Objects with stable addresses, whose memory is reused by the next run.
template <class T>
class Stock {
 public:
  T& add() {
    if (used_ == items_.size()) items_.push_back(std::make_unique<T>());
    return *items_[used_++];
  }
  T& operator[](std::size_t index) const { return *items_[index]; }
  std::size_t size() const { return used_; }
  void clear() { used_ = 0; }

 private:
  std::vector<std::unique_ptr<T>> items_;
  std::size_t used_ = 0;
};

}  // namespace weft::sim
