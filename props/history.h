// Records what clients asked and were told, and checks it for linearizability.
//
//   weft::History<Register> history;
//   const auto operation = history.call(request);
//   if (const auto reply = ask(request)) operation.returned(*reply);
//   ...
//   history.expect_linearizable();
#pragma once

#include <concepts>
#include <vector>

#include "weft/props/erased_history.h"
#include "weft/props/linearizability.h"
#include "weft/runtime/platform/race_hints.h"
#include "weft/runtime/platform/trap.h"

namespace weft {

// The state of the object, and what one operation does to it. `apply` depends on nothing else, and
// takes any input in any state. A model may also have:
//
// - `static Key key(const Input&)`, if operations on different keys never affect each other. Keys
//   are ordered by `<`, and each is checked alone, on its own copy of the initial state;
// - an `operator<<`, for explanations;
// - a `std::hash`, or an `==` on inputs. Both only save work.
template <class M>
concept SequentialModel = std::copy_constructible<M> && std::equality_comparable<M> &&
                          requires(M model, const M::Input& input) {
                            { model.apply(input) } -> std::convertible_to<typename M::Output>;
                            requires std::equality_comparable<typename M::Output>;
                          };

// It is plain memory, and no call on it is a schedule point. So any fiber or node of a property may
// use it, but real threads need a lock. Declare it before the Cluster or TaskGroup that uses it.
template <SequentialModel Model>
class History {
 public:
  using Input = Model::Input;
  using Output = Model::Output;

  // Until one of these is called, its outcome is unknown: it may take effect at any time after its
  // call, or never. A second outcome traps. The History must outlive it.
  class Operation {
   public:
    void returned(Output output, Site site = Site::current()) const {
      const detail::Unwatched unwatched;
      Record& record = settle(site);
      record.output.emplace(std::move(output));
      record.span.returned = ++history_->clock_;
    }
    // For one that is known to have had no effect, now or later.
    void withdraw(Site site = Site::current()) const {
      const detail::Unwatched unwatched;
      settle(site).is_withdrawn = true;
    }

   private:
    friend History;
    Operation(History& history, std::size_t index) : history_(&history), index_(index) {}

    auto& settle(Site site) const {
      Record& record = history_->records_[index_];
      if (record.output || record.is_withdrawn) {
        detail::trap("this operation has already returned or been withdrawn", site);
      }
      return record;
    }

    History* history_;
    std::size_t index_;
  };

  explicit History(Model initial = {}) : initial_(std::move(initial)) {}
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  // Call it before anything that could make the operation take effect.
  Operation call(Input input) {
    const detail::Unwatched unwatched;
    records_.push_back({.input = std::move(input), .span = {.called = ++clock_}});
    return {*this, records_.size() - 1};
  }

  // Judges what has been recorded so far. A unit of work is about one use of the model.
  [[nodiscard]] Linearizability check(std::uint64_t most_work = kMostLinearizationWork) const {
    return props::linearize_each_key(initial_, records_, most_work);
  }

  // Fails the test, with the explanation, unless check() shows that it is.
  void expect_linearizable(std::uint64_t most_work = kMostLinearizationWork,
                           Site site = Site::current()) const {
    props::expect_holds(check(most_work), site);
  }

 private:
  using Record = props::OperationRecord<Model>;

  Model initial_;
  std::vector<Record> records_;
  std::uint64_t clock_ = 0;
};

}  // namespace weft
