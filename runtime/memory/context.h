#pragma once

#include <array>
#include <bit>
#include <functional>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <vector>

#include "weft/runtime/memory/budget.h"
#include "weft/runtime/memory/heap.h"
#include "weft/runtime/memory/object.h"
#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/list.h"
#include "weft/runtime/platform/spin.h"
#include "weft/runtime/platform/thread_state.h"

namespace weft {

class OpenContext;

namespace detail {
struct ContextAccess;
struct ContextExtras;
}  // namespace detail

struct ContextOptions {
  std::string_view name;  // Copied. At most 256 bytes.
  // For its allocations and those of the Contexts inside it, each rounded up to 16 bytes.
  std::optional<std::size_t> limit;
  bool isolated = false;  // It has a pool of its own for interned values.
};

// Memory for one unit of work, reclaimed all at once. Nothing in it is reused before then.
//
// The fiber or thread that opened it may use it, and so may any fiber that has been given it or a
// Context inside it. What it allocates fails with Error::size_limit or Error::no_memory; through
// std::pmr, both are a std::bad_alloc.
class Context final : public std::pmr::memory_resource {
 public:
  // Makes a new one current, inside the one that was. Fails with Error::no_memory, or with
  // Error::bad_setting for the name, and then changes nothing.
  [[nodiscard]] static Result<OpenContext> open(const ContextOptions& options = {});

  // The calling fiber's, or outside fibers the thread's. It may be null.
  static Context* current() { return detail::this_thread().context; }

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Context* parent() const { return parent_; }
  std::string_view name() const { return {name_.data(), name_size_}; }
  // The bytes that it owns, as a limit counts them.
  std::size_t used() const;

  // `alignment` is a power of two, up to 512 KiB.
  [[nodiscard, gnu::always_inline]] Result<std::span<std::byte>> try_allocate(
      std::size_t size, std::size_t alignment = alignof(std::max_align_t)) {
    Error error{};
    std::byte* start = place(size, alignment, false, error);
    if (start == nullptr) [[unlikely]] {
      return detail::failure(error);
    }
    return std::span(start, size);
  }

  // Builds a T, which is destroyed when its Context closes, the newest first.
  template <class T, class... Args>
  [[nodiscard, gnu::always_inline]] Result<T*> make(Args&&... args) {
    return make_with_tail<T>(0, std::forward<Args>(args)...);
  }

  [[nodiscard]] Result<std::string_view> copy(std::string_view text);

  // Whether `pointer` is in one of its own allocations.
  template <class T>
  bool owns(const T* pointer) {
    return find(pointer).has_value();
  }

  // Its own errors, and its own handler, which record() calls first. A recorded message counts
  // against the limit until it is taken.
  void on_error(std::function<void(const Problem&)> handler);
  [[nodiscard]] Result<> record(Problem problem);
  std::vector<Problem> errors() const;
  std::vector<Problem> take_errors();

 private:
  friend struct detail::ContextAccess;
  friend class detail::Export;

  Context(Context* parent, const ContextOptions& options);
  ~Context() override;

  void* do_allocate(std::size_t size, std::size_t alignment) override {
    Error error{};
    void* start = place(size, alignment, false, error);
    if (start == nullptr) [[unlikely]] {
      throw std::bad_alloc();
    }
    return start;
  }
  void do_deallocate(void* start, std::size_t size, std::size_t /*alignment*/) override {
    detail::poison(start, size);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  // Null on failure, with the cause in `error`.
  [[gnu::always_inline]] std::byte* place(std::size_t size, std::size_t alignment, bool is_object,
                                          Error& error) {
    if (is_shared_ || alignment > detail::kGranule || !heap_.has_room(size) ||
        !detail::Budget::take(budget_, nullptr, detail::footprint(size))) [[unlikely]] {
      return place_slowly(size, alignment, is_object, error);
    }
    used_ += detail::footprint(size);
    return heap_.bump(size, is_object);
  }
  std::byte* place_slowly(std::size_t size, std::size_t alignment, bool is_object, Error& error);

  // With `tail` more bytes after the T.
  template <class T, class... Args>
  [[gnu::always_inline]] Result<T*> make_with_tail(std::size_t tail, Args&&... args) {
    using Box = detail::Boxed<std::remove_cv_t<T>>;
    Error error{};
    std::byte* start = detail::Plain<T> ? place(sizeof(T) + tail, alignof(T), false, error)
                                        : place(sizeof(Box) + tail, alignof(Box), true, error);
    if (start == nullptr) [[unlikely]] {
      return detail::failure(error);
    }
    if constexpr (detail::Plain<T>) {
      return new (start) T(std::forward<Args>(args)...);
    } else {
      auto* box = new (start) Box(std::in_place, std::forward<Args>(args)...);
      box->kind = &detail::kind_of<std::remove_cv_t<T>>;
      if constexpr (!std::is_trivially_destructible_v<T>) {
        const auto guard = lock();
        mortals_.push_front(*box);
      }
      return &box->value;
    }
  }

  // It locks only once the Context is shared.
  [[gnu::always_inline]] std::unique_lock<detail::SpinLock> lock() const {
    return is_shared_ ? std::unique_lock(lock_) : std::unique_lock<detail::SpinLock>();
  }
  std::optional<detail::Allocation> find(const void* address);
  detail::ContextExtras& extras();

  detail::Heap heap_;
  std::size_t used_ = 0;
  detail::Budget* budget_;  // Its own, or else the nearest outside it, or null.
  // Set by its only user, before there is a second. Those outside it are then shared too.
  bool is_shared_ = false;
  bool is_closing_ = false;
  mutable detail::SpinLock lock_;
  detail::InternalAtomic<unsigned> pins_;  // Leases, fibers that were given it, sealed children.
  detail::List<detail::Mortal> mortals_;
  Context* parent_;
  Context* pool_;  // The one that has its interned values.
  detail::ContextExtras* extras_ = nullptr;
  detail::Budget own_budget_;
  std::size_t name_size_;
  std::array<char, 256> name_;
};

}  // namespace weft
