// Generated supervision trees with programs to run on them, and a sequential model of supervision.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "weft/props/rapidcheck.h"
#include "weft/runtime/supervision.h"

namespace weft::suites {

struct TreeNode {
  enum class Kind : std::uint8_t { isolate, fiber, supervisor };

  Kind kind;
  unsigned parent;  // Picks among the supervisors before it.
  Restart restart;
  unsigned shard;
  Strategy strategy;
  unsigned max_restarts;
};

struct Deed {
  enum class Kind : std::uint8_t { send, call, relay_call, timer, crash, finish, drain };

  Kind kind;
  unsigned node;
};

// The deeds of a round happen at once, and the next round comes a second later.
struct TreeProgram {
  unsigned shards;
  std::vector<TreeNode> nodes;  // The first is the root.
  std::vector<std::vector<Deed>> rounds;
};

std::ostream& operator<<(std::ostream& out, const TreeProgram& program);

inline constexpr auto kWindow = std::chrono::milliseconds(2500);

class TreeModel {
 public:
  explicit TreeModel(const std::vector<TreeNode>& nodes);

  const std::vector<std::size_t>& children_of(std::size_t node) const {
    return states_[node].children;
  }
  bool is_running(std::size_t node) const { return states_[node].is_running; }
  unsigned starts_of(std::size_t node) const { return states_[node].starts; }

  void start(std::size_t node);
  void stop(std::size_t node);
  void end(std::size_t node, bool has_crashed, std::size_t round);

  // Each start of an isolate as "+node", and each stop of an isolate or a fiber as "-node".
  std::string events;
  bool has_escalated = false;

 private:
  struct State {
    std::size_t parent = 0;
    std::vector<std::size_t> children;
    bool is_running = false;
    unsigned starts = 0;
    std::vector<std::size_t> restart_rounds;
  };

  const std::vector<TreeNode>& nodes_;
  std::vector<State> states_;
};

}  // namespace weft::suites

template <>
struct rc::Arbitrary<weft::suites::TreeProgram> {
  static Gen<weft::suites::TreeProgram> arbitrary();
};
