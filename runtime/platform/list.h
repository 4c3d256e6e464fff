#pragma once

namespace weft::detail {

// A first-in, first-out list of nodes that have `next` and `previous`, in one word. It owns
// nothing, and its user does the locking.
template <class Node, Node* Node::* kNext = &Node::next, Node* Node::* kPrevious = &Node::previous>
class List {
 public:
  [[gnu::always_inline]] bool empty() const { return first_ == nullptr; }
  [[gnu::always_inline]] Node* front() const { return first_; }
  // For walking backwards. Each is null if there is none.
  Node* back() const { return empty() ? nullptr : first_->*kPrevious; }
  Node* before(const Node& node) const { return &node == first_ ? nullptr : node.*kPrevious; }

  [[gnu::always_inline]] void push_back(Node& node) {
    node.*kNext = nullptr;
    if (first_ == nullptr) {
      first_ = node.*kPrevious = &node;
      return;
    }
    // The first node's `previous` is the last node.
    Node* last = node.*kPrevious = first_->*kPrevious;
    last->*kNext = first_->*kPrevious = &node;
  }

  void push_front(Node& node) {
    if (first_ == nullptr) return push_back(node);
    node.*kNext = first_;
    node.*kPrevious = first_->*kPrevious;
    first_ = first_->*kPrevious = &node;
  }

  [[gnu::always_inline]] void remove(Node& node) {
    Node* next = node.*kNext;
    if (&node == first_) {
      first_ = next;
      if (next != nullptr) next->*kPrevious = node.*kPrevious;
      return;
    }
    node.*kPrevious->*kNext = next;
    (next != nullptr ? next : first_)->*kPrevious = node.*kPrevious;
  }

  // Null if empty.
  [[gnu::always_inline]] Node* pop_front() {
    Node* node = first_;
    if (node != nullptr) remove(*node);
    return node;
  }

 private:
  Node* first_ = nullptr;
};

}  // namespace weft::detail
