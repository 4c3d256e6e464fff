#include "weft/props/suites/tree.h"

#include <ranges>

namespace weft::suites {

using NodeKind = TreeNode::Kind;

std::ostream& operator<<(std::ostream& out, const TreeProgram& program) {
  constexpr std::array kKinds{"isolate", "fiber", "supervisor"};
  constexpr std::array kRestarts{"permanent", "transient", "temporary"};
  constexpr std::array kStrategies{"one_for_one", "one_for_all", "rest_for_one"};
  constexpr std::array kDeeds{"send", "call", "relay_call", "timer", "crash", "finish", "drain"};
  const auto word = [](const auto& words, auto which) { return words.at(static_cast<int>(which)); };
  out << program.shards << " shards";
  for (const TreeNode& node : program.nodes) {
    out << "; " << word(kRestarts, node.restart) << ' ' << word(kKinds, node.kind) << " under "
        << node.parent << " on " << node.shard;
    if (node.kind != NodeKind::supervisor) continue;
    out << ' ' << word(kStrategies, node.strategy) << ' ' << node.max_restarts;
  }
  for (const std::vector<Deed>& round : program.rounds) {
    out << " |";
    for (const Deed& deed : round) out << ' ' << word(kDeeds, deed.kind) << ' ' << deed.node;
  }
  return out;
}

TreeModel::TreeModel(const std::vector<TreeNode>& nodes) : nodes_(nodes), states_(nodes.size()) {
  std::vector<std::size_t> supervisors = {0};
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    states_[node].parent = supervisors[nodes[node].parent % supervisors.size()];
    states_[states_[node].parent].children.push_back(node);
    if (nodes[node].kind == NodeKind::supervisor) supervisors.push_back(node);
  }
}

void TreeModel::start(std::size_t node) {
  State& state = states_[node];
  state.is_running = true;
  ++state.starts;
  state.restart_rounds.clear();
  if (nodes_[node].kind == NodeKind::isolate) events += '+' + std::to_string(node);
  for (const std::size_t child : state.children) start(child);
}

void TreeModel::stop(std::size_t node) {
  if (!std::exchange(states_[node].is_running, false)) return;
  if (nodes_[node].kind != NodeKind::supervisor) events += '-' + std::to_string(node);
  for (const std::size_t child : states_[node].children | std::views::reverse) stop(child);
}

void TreeModel::end(std::size_t node, bool has_crashed, std::size_t round) {
  states_[node].is_running = false;
  const Restart restart = nodes_[node].restart;
  if (node == 0) has_escalated = true;
  if (node == 0 || restart == Restart::temporary ||
      (restart == Restart::transient && !has_crashed)) {
    return;
  }
  const std::size_t parent = states_[node].parent;
  std::vector<std::size_t>& rounds = states_[parent].restart_rounds;
  std::erase_if(rounds,
                [&](std::size_t then) { return std::chrono::seconds(round - then) > kWindow; });
  rounds.push_back(round);
  if (rounds.size() > nodes_[parent].max_restarts) return stop(parent), end(parent, true, round);

  const Strategy strategy = nodes_[parent].strategy;
  std::vector<std::size_t> affected = states_[parent].children;
  std::erase_if(affected, [&](std::size_t sibling) {
    const bool is_spared =
        strategy == Strategy::one_for_one || (strategy == Strategy::rest_for_one && sibling < node);
    return sibling != node && (is_spared || !is_running(sibling));
  });
  for (const std::size_t child : affected | std::views::reverse) stop(child);
  for (const std::size_t child : affected) {
    if (nodes_[child].restart != Restart::temporary) start(child);
  }
}

}  // namespace weft::suites

rc::Gen<weft::suites::TreeProgram> rc::Arbitrary<weft::suites::TreeProgram>::arbitrary() {
  using namespace weft;
  using namespace weft::suites;
  using enum Deed::Kind;
  const auto below = [](unsigned end) { return gen::resize(kNominalSize, gen::inRange(0U, end)); };
  const auto up_to = [](int most, const auto& element) {
    return gen::resize(
        most,
        gen::container<std::vector<typename std::decay_t<decltype(element)>::ValueType>>(element));
  };
  const auto node = gen::construct<TreeNode>(
      gen::element(NodeKind::isolate, NodeKind::isolate, NodeKind::isolate, NodeKind::fiber,
                   NodeKind::supervisor),
      below(3),
      gen::element(Restart::permanent, Restart::permanent, Restart::transient, Restart::temporary),
      below(4), gen::element(Strategy::one_for_one, Strategy::one_for_all, Strategy::rest_for_one),
      gen::element(3U, 2U, 2U, 1U, 0U));
  const auto nodes = gen::apply(
      [](TreeNode root, std::vector<TreeNode> rest) {
        root.kind = NodeKind::supervisor;
        rest.insert(rest.begin(), root);
        return rest;
      },
      node, up_to(8, node));
  const auto kinds = gen::weightedElement<Deed::Kind>({{10, send},
                                                       {8, call},
                                                       {8, relay_call},
                                                       {5, timer},
                                                       {10, Deed::Kind::crash},
                                                       {4, finish},
                                                       {1, Deed::Kind::drain}});
  return gen::construct<TreeProgram>(gen::element(1U, 2U, 3U, 4U), nodes,
                                     up_to(7, up_to(8, gen::construct<Deed>(kinds, below(9)))));
}
