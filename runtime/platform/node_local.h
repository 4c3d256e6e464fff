#pragma once

#include <functional>

#include "weft/runtime/platform/spin.h"

namespace weft {
namespace detail {

struct ThreadState;

// One node's value of one NodeLocal.
struct NodeCell {
  void* build(const std::function<void*()>& make, void (*destroy_value)(void*));
  void clear();

  InternalAtomic<void*> value;
  InternalAtomic<ThreadState*> builder;
  void (*destroy)(void*) = nullptr;
  std::uint64_t serial = 0;  // Higher for one that was finished later.
};

}  // namespace detail

// Replaces a global variable. There is one T for each node: for the process in production, and for
// each run in the simulator, so that nothing leaks from one run into the next. It is built at first
// use, by any thread, and its constructor must not block. Like a global, it guards nothing itself.
template <class T>
class NodeLocal {
 public:
  constexpr NodeLocal() : make_([] { return T(); }) {}
  constexpr explicit NodeLocal(T (*make)()) : make_(make) {}
  NodeLocal(const NodeLocal&) = delete;
  NodeLocal& operator=(const NodeLocal&) = delete;
  ~NodeLocal() {
    if (detail::is_observed()) cell().clear();
    own_.clear();
  }

  T& operator*() const {
    detail::NodeCell& place = cell();
    void* value = place.value.load(std::memory_order_acquire);  // Acquire: what its builder wrote.
    if (value == nullptr) [[unlikely]] {
      value = place.build([this] { return new T(make_()); },
                          [](void* built) { delete static_cast<T*>(built); });
    }
    return *static_cast<T*>(value);
  }
  T* operator->() const { return std::addressof(**this); }

 private:
  detail::NodeCell& cell() const {
    detail::Observer* observer = detail::hooks.observer;
    return observer == nullptr ? own_ : observer->node_cell(this);
  }

  T (*make_)();
  mutable detail::NodeCell own_;
};

}  // namespace weft
