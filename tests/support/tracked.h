#pragma once

#include <atomic>
#include <memory>

namespace weft {

// Counts move-only tokens, to show that whatever holds one is destroyed exactly once.
class Census {
  struct Leave {
    void operator()(std::atomic<int>* count) const { --*count; }
  };

 public:
  using Token = std::unique_ptr<std::atomic<int>, Leave>;

  Token token() {
    ++alive_;
    return Token(&alive_);
  }
  int alive() const { return alive_; }

 private:
  std::atomic<int> alive_ = 0;
};

}  // namespace weft
