// A history with its types erased: all that the search for a linearization knows of it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "weft/props/linearizability.h"
#include "weft/runtime/platform/site.h"

namespace weft::props {

// In ticks of a counter of calls and returns, which starts at 1.
struct Span {
  std::uint64_t called = 0;
  std::uint64_t returned = 0;  // 0 if its outcome is unknown.
};

// It keeps the model's states, which are named by number. The initial one is 0.
class ErasedHistory {
 public:
  using State = std::uint32_t;
  using Index = std::uint32_t;  // Into `spans`.

  // A new state, unless the model contradicts the recorded output.
  virtual std::optional<State> apply(State from, Index operation) = 0;
  virtual void drop_newest_state() = 0;
  virtual bool are_equal(State a, State b) const = 0;
  virtual std::size_t hash(State state) const = 0;
  virtual bool have_equal_inputs(Index a, Index b) const = 0;
  virtual std::string show_state(State state) const = 0;  // Empty if it cannot be printed.
  virtual std::string show_operation(Index operation) const = 0;
  virtual std::string show_due_output(State state, Index operation) const = 0;

  std::vector<Span> spans;  // In the order of their calls.

 protected:
  ~ErasedHistory() = default;
};

struct WorkBound {
  std::uint64_t most = 0;
  std::uint64_t done = 0;
};

// `key` is as printed, or empty if the model has none.
Linearizability linearize(ErasedHistory& history, const std::string& key, WorkBound& work);

void expect_holds(const Linearizability& result, Site site);

template <class Model>
struct OperationRecord {
  Model::Input input;
  std::optional<typename Model::Output> output;
  Span span;
  bool is_withdrawn = false;
};

template <class Model>
class TypedHistory final : public ErasedHistory {
 public:
  using Record = OperationRecord<Model>;
  using Records = std::vector<const Record*>;
  using Output = Model::Output;

  TypedHistory(const Model& initial, const Records& records) : records_(records) {
    states_.push_back(initial);
    for (const Record* record : records) spans.push_back(record->span);
  }
  std::optional<State> apply(State from, Index operation) override {
    const Record& record = *records_[operation];
    const Output output = states_.emplace_back(states_[from]).apply(record.input);
    if (!record.output || *record.output == output) return states_.size() - 1;
    states_.pop_back();
    return std::nullopt;
  }
  void drop_newest_state() override { states_.pop_back(); }
  bool are_equal(State a, State b) const override { return states_[a] == states_[b]; }
  std::size_t hash(State state) const override {
    if constexpr (requires { std::hash<Model>(); }) return std::hash<Model>()(states_[state]);
    return 0;
  }
  bool have_equal_inputs(Index a, Index b) const override {
    if constexpr (std::equality_comparable<typename Model::Input>)
      return records_[a]->input == records_[b]->input;
    return false;
  }
  std::string show_state(State state) const override {
    if constexpr (requires(std::ostream& out) { out << states_[state]; })
      return testing::PrintToString(states_[state]);
    return {};
  }
  std::string show_operation(Index operation) const override {
    const Record& record = *records_[operation];
    return testing::PrintToString(record.input) + " -> " +
           (record.output ? testing::PrintToString(*record.output) : "unknown");
  }
  std::string show_due_output(State state, Index operation) const override {
    return testing::PrintToString<Output>(Model(states_[state]).apply(records_[operation]->input));
  }

 private:
  const Records& records_;
  std::vector<Model> states_;
};

template <class Model>
Linearizability linearize_each_key(const Model& initial,
                                   const std::vector<OperationRecord<Model>>& records,
                                   std::uint64_t most_work) {
  constexpr bool kHasKeys = requires { &Model::key; };
  const auto key_of = [](const Model::Input& input) {
    if constexpr (kHasKeys) {
      return Model::key(input);
    } else {
      return 0;
    }
  };
  std::map<decltype(key_of(records[0].input)), typename TypedHistory<Model>::Records> parts;
  for (const auto& record : records)
    if (!record.is_withdrawn) parts[key_of(record.input)].push_back(&record);

  WorkBound work{.most = most_work};
  for (const auto& [key, part] : parts) {
    TypedHistory<Model> history(initial, part);
    Linearizability result = linearize(history, kHasKeys ? testing::PrintToString(key) : "", work);
    if (result.verdict != Linearizability::Verdict::holds) return result;
  }
  return {};
}

}  // namespace weft::props
