#pragma once

#include <utility>

#include "weft/runtime/platform/atomic.h"

namespace weft::detail {

// A list that any thread adds to or empties. Nodes have a `next`.
template <class Node>
class Inbox {
 public:
  // Sequentially consistent, like empty(): a thread that goes to sleep announces it and then looks
  // here, while a poster adds here and then looks for that announcement.
  void push(Node& node) {
    node.next = newest_.load(std::memory_order_relaxed);
    while (!newest_.compare_exchange(node.next, &node)) {
    }
  }

  bool empty() const { return newest_.load() == nullptr; }

  // The nodes, newest first. Acquire: their contents.
  Node* take_all() {
    return empty() ? nullptr : newest_.exchange(nullptr, std::memory_order_acquire);
  }

  // The same, oldest first.
  Node* take_in_order() {
    Node* oldest = nullptr;
    for (Node* node = take_all(); node != nullptr;) {
      oldest = std::exchange(node, std::exchange(node->next, oldest));
    }
    return oldest;
  }

  // Calls `receive` with each node, oldest first. It may reuse the node, and may drain again. Only
  // one thread may call this.
  template <class Receive>
  void drain(Receive receive) {
    Node* arrived = take_in_order();
    Node** end = &taken_;
    while (*end != nullptr) end = &(*end)->next;
    *end = arrived;
    while (taken_ != nullptr) receive(*std::exchange(taken_, taken_->next));
  }

 private:
  InternalAtomic<Node*> newest_;
  Node* taken_ = nullptr;  // A member, so that a nested drain keeps the order.
};

// Work for a worker, from another thread.
struct Parcel {
  Parcel* next;
  void (*open)(Parcel&);  // Called in the worker's loop.
};

}  // namespace weft::detail
