// The binary form of what members store and send. A number is 8 bytes, least significant first; a
// string or a vector has its size in front; a struct lists its parts in fields().
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace kv {

static_assert(std::endian::native == std::endian::little);

struct Malformed : std::runtime_error {
  using runtime_error::runtime_error;
};

template <class T>
concept Record = requires(T record) { T::fields(record); };

class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out) {}

  void put(std::uint64_t number) {
    out_.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
  }
  void put(const std::string& text) { put(text.size()), out_ += text; }

  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }

  template <class T>
  void put(const std::optional<T>& item) {
    put(item ? 1 : 0);
    if (item) put(*item);
  }

  template <class... Ts>
  void put(const std::variant<Ts...>& choice) {
    put(choice.index());
    std::visit([this](const auto& chosen) { this->put(chosen); }, choice);
  }

  template <Record T>
  void put(const T& record) {
    std::apply([this](const auto&... field) { (this->put(field), ...); }, T::fields(record));
  }

 private:
  std::string& out_;
};

// Throws Malformed. It trusts no size, so it allocates no more than the bytes can fill.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  bool is_done() const { return rest_.empty(); }

  template <class T>
  T take() {
    T value{};
    get(value);
    return value;
  }

 private:
  std::string_view cut(std::size_t size) {
    if (size > rest_.size()) throw Malformed("a record ends too soon");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  void get(std::uint64_t& number) {
    std::memcpy(&number, cut(sizeof number).data(), sizeof number);
  }
  void get(bool& flag) { flag = take<std::uint64_t>() != 0; }
  void get(std::string& text) { text = cut(take<std::uint64_t>()); }

  template <class T>
  void get(std::vector<T>& items) {
    const auto count = take<std::uint64_t>();
    items.reserve(std::min(count, rest_.size() / sizeof(std::uint64_t)));
    while (items.size() < count) get(items.emplace_back());
  }

  template <class T>
  void get(std::optional<T>& item) {
    if (take<bool>()) item = take<T>();
  }

  template <class... Ts>
  void get(std::variant<Ts...>& choice) {
    auto index = take<std::uint64_t>();
    const bool is_known = ((index-- == 0 && (choice = take<Ts>(), true)) || ...);
    if (!is_known) throw Malformed("a record is of no known kind");
  }

  template <Record T>
  void get(T& record) {
    std::apply([this](auto&... field) { (this->get(field), ...); }, T::fields(record));
  }

  std::string_view rest_;
};

template <class... Ts>
std::string encode(const Ts&... values) {
  std::string bytes;
  (Encoder(bytes).put(values), ...);
  return bytes;
}

}  // namespace kv
