// Checking a concurrent mechanism against a model of it. The same models run in the simulator and
// on real threads, so they never rely on what time has passed.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "weft/props/suites/models/plot.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/tracked.h"

namespace weft::suites {

using namespace std::chrono_literals;

// A count that is no schedule point and orders nothing, so that it hides no race.
class Tally {
 public:
  int add(int amount = 1) { return count_.fetch_add(amount, std::memory_order_relaxed) + amount; }
  operator int() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<int> count_ = 0;
};

// One call of one party.
struct Move {
  // A failure needs an excuse: a deadline that has passed, or a cancel that was sent.
  template <class T>
  bool succeeded(const Result<T>& result) const {
    if (!result) expect_excuse(result.error());
    return result.has_value();
  }
  void expect_excuse(std::error_code error) const;

  const Party& party;
  std::size_t index;  // Of the party.
  unsigned call;
  Deadline deadline;
  const Tally& is_ending;  // Set before a drain or the shutdown.
};

// How many parties of each role wait for ever.
using Stuck = std::array<int, kRoles>;

// It is built from a Plot, and outlives the runtime.
class Model {
 public:
  virtual ~Model() = default;

  // On the main thread, before the run.
  virtual void begin(Runtime& /*runtime*/) {}
  virtual void play(const Move& move) = 0;
  // When nothing more can happen, unless a drain or the shutdown came first.
  virtual void check_stuck(const Stuck& stuck) { EXPECT_EQ(stuck, Stuck()); }
  // After the shutdown.
  virtual void check_end() {}
};

struct Mechanism {
  std::string name;
  std::function<std::unique_ptr<Model>(const Plot&)> make_model;
};

inline void PrintTo(const Mechanism& mechanism, std::ostream* out) { *out << mechanism.name; }

std::vector<Mechanism>& all_mechanisms();

template <class M>
bool add_mechanism(const char* name) {
  all_mechanisms().push_back({name, [](const Plot& plot) { return std::make_unique<M>(plot); }});
  return true;
}

// On a main thread: makes a runtime, plays the plot and shuts down.
void perform(const Mechanism& mechanism, const Plot& plot);

}  // namespace weft::suites
