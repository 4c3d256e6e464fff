#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace weft {

// Bytes on their way to or from a socket or a file. Move-only; it may go to any thread and outlive
// its runtime. Its memory is recycled, so steady traffic does not call the allocator.
class Buffer {
 public:
  // The most that one receive delivers, and the largest buffer that is recycled.
  static constexpr std::size_t kBlockSize = std::size_t{16} * 1024;

  Buffer() = default;
  explicit Buffer(std::size_t size);  // Of unspecified bytes.
  explicit Buffer(std::span<const std::byte> bytes);
  explicit Buffer(std::string_view text) : Buffer(std::as_bytes(std::span(text))) {}

  // For a File that was opened `direct`, whose offsets and sizes are to be multiples of kAlignment.
  static constexpr std::size_t kAlignment = 4096;
  static Buffer aligned(std::size_t size);

  Buffer(Buffer&& other) noexcept
      : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Buffer() = default;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::span<std::byte> bytes() { return {memory_.get(), size_}; }
  std::span<const std::byte> bytes() const { return {memory_.get(), size_}; }
  std::string_view text() const { return {reinterpret_cast<const char*>(memory_.get()), size_}; }

  // Keeps the first `size` bytes, or all if there are fewer.
  void truncate(std::size_t size) { size_ = std::min(size, size_); }

 private:
  struct Release {
    enum class Origin : std::uint8_t { block, heap, aligned } origin;
    void operator()(std::byte* memory) const;
  };

  std::unique_ptr<std::byte, Release> memory_;
  std::size_t size_ = 0;
};

}  // namespace weft
