// An open socket, shared by its owner and the operations in flight on it.
//
// Closing a descriptor cancels nothing in the kernel, and its number may be reused under a queued
// operation. So close() only ends those operations, and the last of them closes the descriptor.
#pragma once

#include <cstdint>
#include <memory>

#include "weft/runtime/platform/atomic.h"

namespace weft::detail {

// Any thread may call it.
class Descriptor {
  struct Disown {
    void operator()(Descriptor* descriptor) const;
  };
  struct Release {
    void operator()(Descriptor* descriptor) const;
  };

 public:
  using Owner = std::unique_ptr<Descriptor, Disown>;
  using Use = std::unique_ptr<Descriptor, Release>;  // Keeps the number valid.

  static Owner adopt(int number);

  // Null if `descriptor` is null or closed.
  static Use use(Descriptor* descriptor);

  void close();
  bool is_closed() const { return (state_.load(std::memory_order_relaxed) & kClosed) != 0; }
  int number() const { return number_; }

 private:
  static constexpr std::uint32_t kClosed = 1;
  static constexpr std::uint32_t kOwned = 2;
  static constexpr std::uint32_t kOneUse = 4;

  explicit Descriptor(int number) : number_(number) { announce_object(this, "Socket"); }

  int number_;
  InternalAtomic<std::uint32_t> state_{kOwned};
};

}  // namespace weft::detail
