// Views of bytes that strings, arrays, vectors and spans of char or std::byte convert to.
#pragma once

#include <ranges>
#include <span>
#include <string_view>

#include "weft/runtime/platform/buffer.h"

namespace weft {
namespace detail {

template <class R>
concept ByteRange = std::ranges::contiguous_range<R> && sizeof(std::ranges::range_value_t<R>) == 1;

}  // namespace detail

struct Bytes : std::span<const std::byte> {
  template <detail::ByteRange R>
    requires(!std::is_convertible_v<const R&, const char*>)
  Bytes(const R& range) : span(std::as_bytes(std::span(range))) {}
  Bytes(const char* text) : Bytes(std::string_view(text)) {}  // Without its terminator.
  Bytes(const Buffer& buffer) : span(buffer.bytes()) {}
};

struct WritableBytes : std::span<std::byte> {
  template <detail::ByteRange R>
    requires(std::ranges::borrowed_range<R> &&
             !std::is_same_v<std::remove_cvref_t<R>, WritableBytes>)
  WritableBytes(R&& range) : span(std::as_writable_bytes(std::span(range))) {}
  WritableBytes(Buffer& buffer) : span(buffer.bytes()) {}
};

}  // namespace weft
