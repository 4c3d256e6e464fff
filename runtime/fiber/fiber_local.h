#pragma once

#include <cstdint>

#include "weft/runtime/fiber/park.h"

namespace weft {

// A variable of which each fiber has its own. A fiber's T is built when it first uses it, follows
// it from worker to worker, and is destroyed, the newest first, before it can be joined. Using one
// outside a fiber traps.
template <class T>
class FiberLocal {
 public:
  constexpr FiberLocal() : make_([] { return T(); }) {}
  constexpr explicit FiberLocal(T (*make)()) : make_(make) {}
  FiberLocal(const FiberLocal&) = delete;
  FiberLocal& operator=(const FiberLocal&) = delete;
  ~FiberLocal() = default;

  T& operator*() const {
    detail::FiberFrame& frame = *detail::running_fiber("use a FiberLocal", {}).frame;
    const std::uint64_t key = key_.get();
    for (detail::LocalValue* each = frame.locals; each != nullptr; each = each->older) {
      if (each->key == key) return static_cast<Value*>(each)->value;
    }
    auto* made = new Value(make_);
    made->key = key;
    made->older = std::exchange(frame.locals, made);
    return made->value;
  }
  T* operator->() const { return std::addressof(**this); }

 private:
  struct Value final : detail::LocalValue {
    explicit Value(T (*make)()) : value(make()) {}
    T value;
  };

  T (*make_)();
  mutable detail::LocalKey key_;
};

}  // namespace weft
