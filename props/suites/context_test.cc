// Contexts against a model: a stack of them, holding a graph with sharing and cycles, while limits
// and the allocator refuse.
#include "weft/runtime/context.h"

#include <set>

#include "weft/props/property.h"
#include "weft/tests/support/allocator.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/tracked.h"

namespace weft::suites {
namespace {

struct Step {
  enum class Kind : std::uint8_t { add, link, export_one, open, close, seal };

  Kind kind;
  unsigned first;  // What these two choose depends on the kind.
  unsigned second;
  unsigned refused_allocation;
};

std::ostream& operator<<(std::ostream& out, const Step& step) {
  constexpr std::array kNames{"add", "link", "export", "open", "close", "seal"};
  return out << kNames.at(static_cast<std::size_t>(step.kind)) << ' ' << step.first << ' '
             << step.second << " refusing " << step.refused_allocation;
}

}  // namespace
}  // namespace weft::suites

template <>
struct rc::Arbitrary<weft::suites::Step> {
  static Gen<weft::suites::Step> arbitrary() {
    using enum weft::suites::Step::Kind;
    const auto below = [](unsigned end) { return gen::resize(100, gen::inRange(0U, end)); };
    return gen::construct<weft::suites::Step>(
        gen::element(add, add, add, add, link, link, link, link, link, export_one, export_one, open,
                     open, close, seal),
        below(24), below(24), gen::oneOf(gen::just(0U), below(4), below(40)));
  }
};

namespace weft::suites {
namespace {

struct Node {
  void export_members(Exporter& exporter) {
    if (refuses) return exporter.fail(Error::not_exportable);
    exporter.nested(text, word, children);
  }

  std::string_view text;
  Interned<std::string_view> word;
  Array<Node*> children;
  bool refuses;
  Census::Token token;
};

class Forest {
 public:
  Forest() { open_level({.isolated = true}), open_level({.isolated = true}); }
  ~Forest() {
    while (!levels_.empty()) close_level();
    EXPECT_EQ(census_.alive(), 0);
  }

  void take(const Step& step) {
    constexpr std::array<std::optional<std::size_t>, 4> kLimits{{{}, {}, 600, 12'000}};
    step_ = step;
    using enum Step::Kind;
    if (step.kind == add) add_node();
    if (step.kind == link && !nodes_.empty()) link_nodes(pick(step.first), pick(step.second));
    if (step.kind == open) {
      open_level(
          {.limit = kLimits.at(step.first % kLimits.size()), .isolated = step.second % 2 == 0});
    }
    if (levels_.size() > 1) {
      if (step.kind == close) close_level();
      if (step.kind == export_one && !nodes_.empty()) export_until_it_ends(pick(step.first));
      if (step.kind == seal && !nodes_.empty()) seal_and_export(pick(step.first));
    }
    check();
  }

 private:
  struct Level {
    OpenContext owner;
    Context* context;
    std::optional<std::size_t> limit;
  };

  // What a Node should be.
  struct Expected {
    Node* real;
    std::size_t level;
    std::string text;
    const char* text_address;
    std::string word;
    std::vector<Node*> children;
  };

  Context& top() { return *levels_.back().context; }
  // The newer ones are likelier.
  Expected& pick(unsigned choice) {
    return nodes_[nodes_.size() - 1 - (choice < 16 ? choice % 4 : choice) % nodes_.size()];
  }
  Expected& expected(const Node* node) { return *std::ranges::find(nodes_, node, &Expected::real); }

  // Makes a call that may be refused, but only for a cause.
  template <class Call>
  auto attempt(Call call, bool may_be_unexportable = false) {
    const auto [result, lacked_memory] = [&] {
      const AllocationRefusal refusal(step_.refused_allocation);
      auto made = call();
      return std::pair(std::move(made), refusal.has_happened());
    }();
    const bool has_limit = std::ranges::any_of(levels_, [](auto& each) { return !!each.limit; });
    EXPECT_TRUE(result || (result.error() == Error::no_memory && lacked_memory) ||
                (result.error() == Error::size_limit && has_limit) ||
                (result.error() == Error::not_exportable && may_be_unexportable))
        << result.error().message();
    return result;
  }

  void open_level(const ContextOptions& options) {
    OpenContext owner;
    const auto opened = attempt([&]() -> Result<> {
      Result<OpenContext> made = Context::open(options);
      if (!made) return std::unexpected(made.error());
      return owner = std::move(*made), Result<>();
    });
    Context* context = owner.get();
    if (opened) levels_.push_back({std::move(owner), context, options.limit});
  }

  void close_level() {
    levels_.pop_back();
    std::erase_if(nodes_, [&](const Expected& node) { return node.level == levels_.size(); });
  }

  void add_node() {
    constexpr std::array<std::size_t, 6> kSizes{1, 16, 40, 700, 4000, 9000};
    const std::string text(kSizes.at(step_.first % kSizes.size()), static_cast<char>(++serial_));
    const std::string word = "word " + std::to_string(step_.second % 5);
    const auto copy = attempt([&] { return top().copy(text); });
    const auto interned = attempt([&] { return intern(top(), word); });
    const auto children = attempt([&] { return Array<Node*>::make(top()); });
    if (!copy || !interned || !children) return;
    const auto node = attempt([&] {
      return top().make<Node>(*copy, *interned, *children, step_.second == 23, census_.token());
    });
    if (node) nodes_.push_back({*node, levels_.size() - 1, text, copy->data(), word});
  }

  void link_nodes(Expected& from, const Expected& to) {
    // A container may hold only what lives as long as it does.
    const auto holder = std::ranges::find(levels_, from.real->children.context(), &Level::context);
    if (std::cmp_greater(to.level, holder - levels_.begin())) return;
    if (attempt([&] { return from.real->children.push_back(to.real); })) {
      from.children.push_back(to.real);
    }
  }

  // Refuses a later allocation each time, so that it stops at many points on the way.
  void export_until_it_ends(Expected& root) {
    while (export_node(top(), root) == Error::no_memory && step_.second % 2 == 0) {
      check();
      ++step_.refused_allocation;
    }
  }

  template <class Source>
  std::error_code export_node(Source& source, Expected& root) {
    const std::size_t level = levels_.size() - 1;
    std::set<Node*> reached;
    for (std::vector<Node*> open = {root.real}; !open.empty();) {
      const Expected& node = expected(open.back());
      open.pop_back();
      if (node.level != level || !reached.insert(node.real).second) continue;
      open.insert(open.end(), node.children.begin(), node.children.end());
    }
    const bool must_fail = std::ranges::any_of(reached, &Node::refuses);
    const auto result = attempt([&] { return export_value(source, root.real); }, must_fail);
    EXPECT_TRUE(!result || (*result == root.real && !must_fail));
    // After a failure, any part but the root may have moved. check() sees that it is whole.
    for (Node* node : reached) {
      if (result || (node != root.real && !top().owns(node))) --expected(node).level;
    }
    return error_of(result);
  }

  void seal_and_export(Expected& root) {
    SealedContext sealed = levels_.back().owner.seal().value();
    std::ignore = export_node(sealed, root);
    close_level();
  }

  void check() {
    EXPECT_EQ(Context::current(), &top());
    EXPECT_EQ(census_.alive(), std::ssize(nodes_));
    std::size_t used = 0;
    for (std::size_t level = levels_.size(); level-- > 0;) {
      used += levels_[level].context->used();
      EXPECT_LE(used, levels_[level].limit.value_or(SIZE_MAX));
    }
    for (const Expected& node : nodes_) check(node);
  }

  void check(const Expected& node) {
    const Node& real = *node.real;
    ASSERT_EQ(level_of(&real), node.level);
    EXPECT_EQ(static_cast<const void*>(real.text.data()), node.text_address);
    ASSERT_LE(level_of(real.text.data()), node.level);
    EXPECT_EQ(real.text, node.text);
    ASSERT_LE(level_of(real.word.get()), node.level);
    EXPECT_EQ(*real.word, node.word);
    EXPECT_TRUE(std::ranges::equal(real.children, node.children));
    EXPECT_TRUE(real.children.empty() || real.children.context()->owns(real.children.data()));
    for (const Node* child : node.children)
      EXPECT_LE(level_of(child), level_of(real.children.data()));
  }

  // Of its only owner. Past the last level if it has none.
  template <class T>
  std::size_t level_of(const T* address) const {
    const auto owns = [&](const Level& level) { return level.context->owns(address); };
    EXPECT_EQ(std::ranges::count_if(levels_, owns), 1);
    return std::ranges::find_if(levels_, owns) - levels_.begin();
  }

  Census census_;
  Step step_{};
  int serial_ = 0;
  std::vector<Level> levels_;
  std::vector<Expected> nodes_;
};

WEFT_PROPERTY(Contexts, MatchTheirModel, (const std::vector<Step>& steps), .runs = 1500,
              .own_runtime = true) {
  Forest forest;
  for (const Step& step : steps) forest.take(step);
}

}  // namespace
}  // namespace weft::suites
