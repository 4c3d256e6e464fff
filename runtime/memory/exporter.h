// How a type says what goes with it when it is exported:
//
//   struct Node {
//     std::string_view name;
//     Node* next;
//     void export_members(weft::Exporter& exporter) { exporter.nested(name, next); }
//   };
//
// A type that is not yours can have a free export_members(Exporter&, Type&) in its namespace.
// Numbers, enums, std::string, std::string_view, and pointers, spans, optionals, pairs and variants
// of what is exportable, need none.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <variant>

namespace weft {

class Context;
class Exporter;

namespace detail {

class Export;

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> ||
                std::same_as<std::remove_cv_t<T>, std::monostate>;

// What an exporter has said of the allocation that an address is in.
enum class Reach : std::uint8_t {
  bytes,   // It holds plain data, or else an object that has an exporter.
  object,  // It holds an object that has an exporter.
  any,     // It is to move, whatever it holds.
};

// Has a static apply(Exporter&, T&) if T is exportable.
template <class T>
struct ExportRule {};

}  // namespace detail

template <class T>
concept Exportable = requires(Exporter& exporter, std::remove_cv_t<T>& value) {
  detail::ExportRule<std::remove_cv_t<T>>::apply(exporter, value);
};

// An exporter only names the parts of its object. They move when it has returned, and the object
// after them, so there is no limit on depth, and sharing and cycles need no care.
class Exporter {
 public:
  explicit Exporter(detail::Export& run) : run_(run) {}

  // Exports each member too, and updates it if it is interned.
  template <Exportable... Members>
  void nested(Members&... members) {
    (detail::ExportRule<std::remove_cv_t<Members>>::apply(*this, members), ...);
  }

  // Moves the whole allocation that `pointer` is in, unless that is null or not the source's.
  template <class T>
  void move_allocation(const T* pointer) {
    reach(pointer, detail::Reach::any);
  }

  // Whether `pointer` is in an allocation that belongs to the source.
  template <class T>
  bool owns(const T* pointer) const {
    return owns_address(pointer);
  }

  // If `owner` is the source, it becomes the destination when the object moves.
  void rebind(Context*& owner);

  // Ends the export with `error`. This object, and all that contain it, stay with the source.
  void fail(std::error_code error);

  friend detail::Export& run_of(Exporter& exporter) { return exporter.run_; }

 private:
  template <class>
  friend struct detail::ExportRule;

  void reach(const void* address, detail::Reach reach);
  bool owns_address(const void* address) const;

  detail::Export& run_;
};

namespace detail {

template <class T>
concept HasMemberExporter =
    requires(Exporter& exporter, T& value) { value.export_members(exporter); };
template <class T>
concept HasFreeExporter = !HasMemberExporter<T> && requires(Exporter& exporter, T& value) {
  export_members(exporter, value);
};

template <HasMemberExporter T>
struct ExportRule<T> {
  static_assert(
      std::is_void_v<decltype(std::declval<T&>().export_members(std::declval<Exporter&>()))>,
      "export_members returns nothing: to refuse, call Exporter::fail()");
  static void apply(Exporter& exporter, T& value) { value.export_members(exporter); }
};

template <HasFreeExporter T>
struct ExportRule<T> {
  static void apply(Exporter& exporter, T& value) { export_members(exporter, value); }
};

template <class T>
  requires(Plain<T> && !HasFreeExporter<T>) || std::same_as<T, std::string>
struct ExportRule<T> {
  static void apply(Exporter& /*exporter*/, const T& /*value*/) {}
};

// Only the object itself knows whether a class derived from T has an exporter.
template <class T>
  requires Exportable<T> || std::is_polymorphic_v<T>
struct ExportRule<T*> {
  static void apply(Exporter& exporter, const T* pointer) {
    exporter.reach(pointer, Plain<T> ? Reach::bytes : Reach::object);
  }
};

template <>
struct ExportRule<std::string_view> {
  static void apply(Exporter& exporter, std::string_view text) {
    if (!text.empty()) exporter.reach(text.data(), Reach::bytes);
  }
};

template <Exportable T, std::size_t kSize>
struct ExportRule<std::span<T, kSize>> {
  static void apply(Exporter& exporter, std::span<T, kSize> items) {
    if (!items.empty()) ExportRule<T*>::apply(exporter, items.data());
  }
};

template <Exportable T>
struct ExportRule<std::optional<T>> {
  static void apply(Exporter& exporter, std::optional<T>& value) {
    if (value) exporter.nested(*value);
  }
};

template <Exportable First, Exportable Second>
struct ExportRule<std::pair<First, Second>> {
  static void apply(Exporter& exporter, std::pair<First, Second>& value) {
    exporter.nested(value.first, value.second);
  }
};

template <Exportable... Choices>
struct ExportRule<std::variant<Choices...>> {
  static void apply(Exporter& exporter, std::variant<Choices...>& value) {
    std::visit([&](auto& chosen) { exporter.nested(chosen); }, value);
  }
};

}  // namespace detail
}  // namespace weft
