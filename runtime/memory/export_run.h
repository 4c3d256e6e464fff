// One export: a walk over the allocations that a value reaches.
//
// An allocation moves once all that it reaches has moved, and a cycle moves as one: the walk is
// Gabow's search for strongly connected components, on a stack of its own. So a failure never
// leaves the destination pointing into the source.
#pragma once

#include <unordered_map>
#include <vector>

#include "weft/runtime/memory/context_access.h"

namespace weft::detail {

class Export {
 public:
  // `name_root` is the exporter of the value itself.
  static Result<> run(Context& from, Context& to, const std::function<void(Exporter&)>& name_root);

  Context& from() const { return from_; }
  Context& to() const { return to_; }

  void reach(const void* address, Reach reach) { edges_.push_back({address, reach}); }
  void rebind(Context*& owner) { rebinds_.push_back(&owner); }
  void fail(std::error_code error) { error_ = error_ ? error_ : error; }

  // The destination's entry for one of the source's pool, or else `canon` itself. `intern_again`
  // exports its members, which may reach no allocation, and interns the result.
  const Canon* reintern(const Canon* canon,
                        const std::function<Result<const Canon*>()>& intern_again);
  bool has_failed() const { return static_cast<bool>(error_); }
  bool is_reinterning() const { return reintern_depth_ != 0; }

 private:
  struct Edge {
    const void* address;
    Reach reach;
  };
  // An allocation that has been visited and has not moved.
  struct Pending {
    Allocation allocation;
    std::size_t first_rebind;
  };
  struct Visit {
    std::size_t pending;  // Its place there.
    std::size_t first_edge;
  };

  Export(Context& from, Context& to) : from_(from), to_(to) {}

  void walk();
  void follow(Edge edge);
  void move_from(std::size_t first_pending);
  void apply_rebinds(std::size_t first);

  Context& from_;
  Context& to_;
  std::error_code error_;

  std::vector<Edge> edges_;  // Yet to follow.
  std::vector<Visit> visits_;
  std::vector<Pending> pending_;
  std::vector<std::size_t> component_starts_;
  std::unordered_map<const std::byte*, std::size_t> places_;  // In pending_.
  std::vector<Context**> rebinds_;

  std::unordered_map<const Canon*, const Canon*> reinterned_;
  unsigned reintern_depth_ = 0;
};

}  // namespace weft::detail
