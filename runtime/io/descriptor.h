// An open socket or file, shared by its owner and the operations in flight on it.
//
// Closing a descriptor cancels nothing in the kernel, and its number may be reused under a queued
// operation. So close() only ends those operations, and the last of them closes the descriptor.
#pragma once

#include <cstdint>
#include <memory>

#include "weft/runtime/platform/atomic.h"
#include "weft/runtime/platform/backend.h"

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
  enum class Kind : std::uint8_t { socket, file, signals };

  using Owner = std::unique_ptr<Descriptor, Disown>;
  using Use = std::unique_ptr<Descriptor, Release>;  // Keeps the number valid.

  // `name` is for traces.
  static Owner adopt(int number, Kind kind = Kind::socket, const char* name = "Socket");

  // Null if `descriptor` is null or closed.
  static Use use(Descriptor* descriptor);

  // `how` is for ending the operations in flight.
  void close(Shut how = Shut::both);
  bool is_closed() const { return (state_.load(std::memory_order_relaxed) & kClosed) != 0; }
  int number() const { return number_; }

 private:
  static constexpr std::uint32_t kClosed = 1;
  static constexpr std::uint32_t kOwned = 2;
  static constexpr std::uint32_t kOneUse = 4;

  Descriptor(int number, Kind kind) : number_(number), kind_(kind) {}

  int number_;
  Kind kind_;
  InternalAtomic<std::uint32_t> state_{kOwned};
};

// What sockets, files and Signals have in common. They are move-only owners, and may move between
// fibers, isolates and workers.
class Closable {
 public:
  Closable() = default;
  explicit Closable(Descriptor::Owner descriptor) : descriptor_(std::move(descriptor)) {}

  // Later calls fail with Error::closed, and so do those that are waiting, except on a file: there
  // they finish. The destructor closes too.
  void close(Site site = Site::current());
  bool is_open() const { return descriptor_ && !descriptor_->is_closed(); }

  friend Descriptor* descriptor_of(const Closable& owner) { return owner.descriptor_.get(); }

 protected:
  // For calls that do not wait.
  template <std::invocable<int> Call>
  std::invoke_result_t<Call, int> with_number(Call call) const {
    const Descriptor::Use use = Descriptor::use(descriptor_.get());
    if (!use) return failure(Error::closed);
    return call(use->number());
  }

 private:
  Descriptor::Owner descriptor_;
};

}  // namespace weft::detail
