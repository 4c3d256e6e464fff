// Just-in-time linearization with memoisation (Lowe, "Testing for linearizability", 2017). To place
// an operation of unknown outcome is here called a guess.
#include "weft/props/history.h"

#include <algorithm>
#include <deque>
#include <queue>
#include <ranges>
#include <unordered_map>

#include <fmt/format.h>

#include "weft/sim/random.h"

namespace weft::props {
namespace {

using Index = ErasedHistory::Index;
using State = ErasedHistory::State;
using Verdict = Linearizability::Verdict;

constexpr Index kNone = ~Index{0};
// The search goes back over so many operations before it tries one more guess. A guess fits
// anywhere, so a plain depth-first search would try every order of them at each dead end.
constexpr std::int64_t kPriceOfAGuess = 8;
// Makes the bound of work a bound of memory too.
constexpr std::uint64_t kWorkToRemember = 16;
constexpr std::size_t kLinesShown = 6;

// A sequence of operations that the model accepts, reduced to what its future depends on.
struct Prefix {
  Index due = 0;               // The rank of the first to return that it lacks.
  std::vector<Index> early;    // The later ranks that it has, sorted.
  std::vector<Index> guesses;  // Sorted.
  State state = 0;
  Index parent = kNone;
  Index last = kNone;  // The operation that it adds to its parent.
  Index next_in_bucket = kNone;

  std::size_t returns() const { return due + early.size(); }
};

// One way to extend a prefix. The greatest is tried first.
struct Lead {
  std::int64_t promise;
  bool kept_state;  // A read that fits now seldom gains by waiting, while a write hides its value.
  Index prefix;
  bool is_by_guess;

  auto operator<=>(const Lead&) const = default;
};

void insert_sorted(std::vector<Index>& set, Index added) {
  set.insert(std::ranges::lower_bound(set, added), added);
}

class Search {
 public:
  Search(ErasedHistory& history, WorkBound& work) : history_(history), work_(work) {
    sort_operations();
    find_overlaps();
  }

  Verdict run() {
    remember({});
    while (prefixes_[longest_].due < by_return_.size()) {
      if (is_spent()) return Verdict::undecided;
      if (leads_.empty()) return Verdict::violated;
      const Lead lead = leads_.top();
      leads_.pop();
      if (lead.is_by_guess) {
        extend_by_guess(lead.prefix);
      } else {
        extend_by_return(lead.prefix);
      }
    }
    return Verdict::holds;
  }

  std::string describe_dead_end() const {
    const Prefix& longest = prefixes_[longest_];
    std::string text = fmt::format("The longest order found has {} of the {} that returned",
                                   longest.returns(), by_return_.size());
    std::string tail;
    const Prefix* prefix = &longest;
    for (std::size_t i = 0; i < kLinesShown && prefix->last != kNone; ++i) {
      tail.insert(0, describe(prefix->last) + "\n");
      prefix = &prefixes_[prefix->parent];
    }
    text += tail.empty() ? ".\n" : ", and ends:\n" + tail;
    if (const std::string state = history_.show_state(longest.state); !state.empty())
      text += fmt::format("The model is then: {}\n", state);

    const std::vector<Index> ranks = candidates(longest);
    text += "What would have to come next:";
    for (const Index rank : ranks | std::views::take(kLinesShown)) {
      text += fmt::format("\n{}, where the model gives {}", describe(by_return_[rank]),
                          history_.show_due_output(longest.state, by_return_[rank]));
    }
    if (ranks.size() > kLinesShown)
      text += fmt::format("\n  or {} more", ranks.size() - kLinesShown);
    return text;
  }

 private:
  struct Unknown {
    Index operation;
    Index twin;  // The latest one before it with an equal input.
  };

  bool is_spent() const { return work_.done > work_.most; }
  std::uint64_t return_time(Index rank) const { return history_.spans[by_return_[rank]].returned; }

  void sort_operations() {
    for (Index operation = 0; operation < history_.spans.size(); ++operation) {
      if (history_.spans[operation].returned != 0) {
        by_return_.push_back(operation);
      } else {
        unknowns_.push_back({operation, find_twin(operation)});
      }
    }
    std::ranges::sort(by_return_, {}, [&](Index each) { return history_.spans[each].returned; });
  }

  Index find_twin(Index operation) {
    for (std::size_t i = unknowns_.size(); i > 0 && !is_spent(); --i) {
      ++work_.done;
      const Index earlier = unknowns_[i - 1].operation;
      if (history_.have_equal_inputs(earlier, operation)) return earlier;
    }
    return kNone;
  }

  void find_overlaps() {
    in_flight_.resize(by_return_.size());
    for (Index rank = 0; rank < by_return_.size() && !is_spent(); ++rank) {
      const std::uint64_t called = history_.spans[by_return_[rank]].called;
      for (Index after = rank + 1; after > 0 && return_time(after - 1) > called; --after) {
        in_flight_[after - 1].push_back(rank);
        ++work_.done;
      }
    }
  }

  // The ranks that real time allows to come next.
  std::vector<Index> candidates(const Prefix& prefix) const {
    std::vector<Index> ranks;
    std::ranges::set_difference(in_flight_[prefix.due], prefix.early, std::back_inserter(ranks));
    return ranks;
  }

  void extend_by_return(Index from) {
    const Prefix& prefix = prefixes_[from];
    const std::vector<Index> ranks = candidates(prefix);
    // Of equal leads the newest is tried first, and that should be the one that is due.
    for (auto rank = ranks.rbegin(); rank != ranks.rend() && !is_spent(); ++rank) {
      const std::optional<State> state = apply(prefix.state, by_return_[*rank]);
      if (!state) continue;
      Prefix longer{prefix.due, prefix.early, prefix.guesses, *state, from, by_return_[*rank]};
      insert_sorted(longer.early, *rank);
      for (; !longer.early.empty() && longer.early.front() == longer.due; ++longer.due)
        longer.early.erase(longer.early.begin());
      remember(std::move(longer));
    }
  }

  void extend_by_guess(Index from) {
    const Prefix& prefix = prefixes_[from];
    const auto has = [&](Index each) { return std::ranges::binary_search(prefix.guesses, each); };
    for (const auto [operation, twin] : unknowns_) {
      if (history_.spans[operation].called > return_time(prefix.due) || is_spent()) break;
      // Twins are interchangeable, so they need only be tried in one order.
      if (has(operation) || (twin != kNone && !has(twin))) continue;
      const State state = *apply(prefix.state, operation);
      if (overwrites_last_guess(prefix, operation, state)) {
        history_.drop_newest_state();
        continue;
      }
      Prefix longer{prefix.due, prefix.early, prefix.guesses, state, from, operation};
      insert_sorted(longer.guesses, operation);
      remember(std::move(longer));
    }
  }

  // remember() would refuse these too, but they are most of all guesses, and this is cheaper.
  bool overwrites_last_guess(const Prefix& prefix, Index operation, State state) {
    if (prefix.last == kNone || history_.spans[prefix.last].returned != 0) return false;
    const State without = *history_.apply(prefixes_[prefix.parent].state, operation);
    const bool is_same = history_.are_equal(state, without);
    history_.drop_newest_state();
    return is_same;
  }

  std::optional<State> apply(State from, Index operation) {
    ++work_.done;
    return history_.apply(from, operation);
  }

  // No guess ever has to be made, so with fewer of them made, the same futures are open and more.
  bool makes_needless(const Prefix& known, const Prefix& fresh) const {
    return history_.are_equal(known.state, fresh.state) && known.due == fresh.due &&
           known.early == fresh.early && std::ranges::includes(fresh.guesses, known.guesses);
  }

  void remember(Prefix prefix) {
    std::uint64_t hash = sim::combine(history_.hash(prefix.state), prefix.due);
    for (const Index rank : prefix.early) hash = sim::combine(hash, rank);
    Index& bucket = buckets_.try_emplace(hash, kNone).first->second;
    for (Index known = bucket; known != kNone; known = prefixes_[known].next_in_bucket) {
      ++work_.done;
      if (makes_needless(prefixes_[known], prefix)) return history_.drop_newest_state();
    }
    work_.done += kWorkToRemember + (prefix.early.size() + prefix.guesses.size()) / 2;

    const auto index = static_cast<Index>(prefixes_.size());
    prefix.next_in_bucket = std::exchange(bucket, index);
    const std::int64_t promise =
        static_cast<std::int64_t>(prefix.returns()) - kPriceOfAGuess * std::ssize(prefix.guesses);
    const bool kept_state =
        prefix.parent != kNone && history_.are_equal(prefix.state, prefixes_[prefix.parent].state);
    leads_.push({promise, kept_state, index, false});
    if (!unknowns_.empty()) leads_.push({promise - kPriceOfAGuess, kept_state, index, true});
    prefixes_.push_back(std::move(prefix));
    if (prefixes_.back().returns() > prefixes_[longest_].returns()) longest_ = index;
  }

  std::string describe(Index operation) const {
    const Span span = history_.spans[operation];
    return fmt::format("  [{}, {}] {}", span.called,
                       span.returned != 0 ? std::to_string(span.returned) : "?",
                       history_.show_operation(operation));
  }

  ErasedHistory& history_;
  WorkBound& work_;
  std::vector<Index> by_return_;               // An operation's place here is its rank.
  std::vector<std::vector<Index>> in_flight_;  // The ranks in flight as each rank returns.
  std::vector<Unknown> unknowns_;
  std::deque<Prefix> prefixes_;
  std::unordered_map<std::uint64_t, Index> buckets_;
  std::priority_queue<Lead> leads_;
  Index longest_ = 0;
};

}  // namespace

Linearizability linearize(ErasedHistory& history, const std::string& key, WorkBound& work) {
  Search search(history, work);
  const Verdict verdict = search.run();
  if (verdict == Verdict::holds) return {};
  const std::string subject = key.empty() ? "The history" : "The history of key " + key;
  const std::string headline =
      verdict == Verdict::violated
          ? subject + " is not linearizable."
          : fmt::format(
                "{} is undecided after {} units of work. Record fewer operations that overlap or "
                "have no outcome, give the model a key or a hash, or allow more work.",
                subject, work.most);
  return {verdict, headline + "\n" + search.describe_dead_end()};
}

void expect_holds(const Linearizability& result, Site site) {
  if (result.verdict == Verdict::holds) return;
  ADD_FAILURE_AT(site.file_name(), static_cast<int>(site.line())) << result.explanation;
}

}  // namespace weft::props
