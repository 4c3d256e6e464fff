#pragma once

#include <algorithm>
#include <memory>

#include "weft/runtime/memory/context_access.h"
#include "weft/runtime/platform/trap.h"

namespace weft {
namespace detail {

template <class T>
struct ArrayBody;

// The items follow it. It is an object of its own, so that a pointer to an item exports them all.
template <class T>
struct alignas(std::max(alignof(T), alignof(std::size_t))) Items {
  Items(ArrayBody<T>* whose, std::size_t room) : body(whose), capacity(room) {}
  Items(const Items&) = delete;
  Items& operator=(const Items&) = delete;
  ~Items() = default;
  ~Items()
    requires(!std::is_trivially_destructible_v<T>)
  {
    std::destroy_n(data(), size);
  }

  T* data() { return reinterpret_cast<T*>(this + 1); }

  void export_members(Exporter& exporter)
    requires Exportable<T>
  {
    for (std::size_t i = 0; i < size; ++i) exporter.nested(data()[i]);
    // A cycle moves as one. Items that had moved alone would escape the array's next export.
    exporter.move_allocation(body);
  }

  ArrayBody<T>* body;
  std::size_t size = 0;
  std::size_t capacity;
};

template <class T>
struct ArrayBody {
  void export_members(Exporter& exporter)
    requires Exportable<T>
  {
    exporter.nested(items);
    exporter.rebind(owner);
  }

  Context* owner;
  Items<T>* items = nullptr;
};

}  // namespace detail

// A growable array in a Context. This is a handle: copies name the same array, which lives as long
// as the Context that owns it, and grows there. A default-constructed one is empty and cannot grow.
// Growing moves the items, and fails with Error::size_limit or Error::no_memory.
template <class T>
class Array {
 public:
  Array() = default;

  [[nodiscard]] static Result<Array> make(Context& context) {
    const Result<detail::ArrayBody<T>*> body = context.make<detail::ArrayBody<T>>(&context);
    if (!body) return detail::failure(body.error());
    return Array(*body);
  }

  // Null if it is default-constructed.
  Context* context() const { return body_ != nullptr ? body_->owner : nullptr; }

  std::size_t size() const { return items() != nullptr ? items()->size : 0; }
  bool empty() const { return size() == 0; }
  T* data() const { return items() != nullptr ? items()->data() : nullptr; }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }

  T& operator[](std::size_t index) const {
    if (index >= size()) [[unlikely]] {
      detail::trap("this index is past the end of the Array");
    }
    return data()[index];
  }

  // If it fails, an rvalue stays with the caller.
  template <std::convertible_to<T> U = T>
  [[nodiscard]] Result<> push_back(U&& item) const {
    if (size() < capacity()) [[likely]] {
      return append(*items(), std::forward<U>(item)), Result<>();
    }
    // The item may be one of ours, so it goes in before the others move.
    return grow(std::max<std::size_t>(2 * size(), 4),
                [&](T* place) { return std::construct_at(place, std::forward<U>(item)), 1; });
  }

  void pop_back() const {
    std::destroy_at(&(*this)[size() - 1]);
    --items()->size;
  }

  [[nodiscard]] Result<> reserve(std::size_t count) const {
    return count <= capacity() ? Result<>() : grow(count, [](T* /*place*/) { return 0; });
  }

  // Whether both name the same array.
  bool operator==(const Array&) const = default;

  void export_members(Exporter& exporter)
    requires Exportable<T>
  {
    exporter.nested(body_);
  }

 private:
  explicit Array(detail::ArrayBody<T>* body) : body_(body) {}

  auto* items() const { return body_ != nullptr ? body_->items : nullptr; }
  std::size_t capacity() const { return items() != nullptr ? items()->capacity : 0; }

  template <class U>
  static void append(detail::Items<T>& to, U&& item) {
    std::construct_at(to.data() + to.size, std::forward<U>(item));
    ++to.size;
  }

  // `add` builds at most one item after the present ones, and returns how many.
  template <class Add>
  Result<> grow(std::size_t count, Add add) const {
    static_assert(std::is_nothrow_move_constructible_v<T>,
                  "an Array's items must move without throwing");
    if (body_ == nullptr) detail::trap("this Array has no Context: use Array::make()");
    const std::size_t bytes =
        std::min(count, detail::kLargestAllocation / sizeof(T) + 1) * sizeof(T);
    const Result<detail::Items<T>*> larger =
        detail::ContextAccess::make_with_tail<detail::Items<T>>(*body_->owner, bytes, body_, count);
    if (!larger) return detail::failure(larger.error());
    const std::size_t kept = size();
    (*larger)->size = kept + add((*larger)->data() + kept);
    std::uninitialized_move_n(data(), kept, (*larger)->data());
    if (auto* old = std::exchange(body_->items, *larger)) {
      std::destroy_n(old->data(), std::exchange(old->size, 0));
      detail::poison(old->data(), old->capacity * sizeof(T));
    }
    return {};
  }

  detail::ArrayBody<T>* body_ = nullptr;
};

}  // namespace weft
