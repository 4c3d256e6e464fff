// Exhaustive search: depth first through the choices, one run for each path.
//
// To reduce, each step is hashed together with the earlier steps that it depends on. Two prefixes
// that differ only in the order of independent steps then have the same sum, and only the first of
// them is explored. Unlike sleep sets, that stays sound under a bound on preemptions (Musuvathi and
// Qadeer, 2007).
#pragma once

#include <vector>

#include "weft/props/child_process.h"
#include "weft/props/options.h"

namespace weft::props {

// Its progress is in shared memory, so it carries on from one child to the next, also past a
// failure.
class Explorer final : public sim::Chooser {
 public:
  Explorer(const Exhaustive& limits, std::uint64_t step_limit);

  // Forgets all, for another program.
  void restart();
  // Call before each run. Returns false if every path has been taken.
  bool next_path();
  bool has_finished() const;

  sim::Candidate* pick(const sim::Decision& decision) override;
  std::uint32_t draw(sim::ChoiceKey key, std::uint32_t bound) override;
  std::optional<Fault> strike(sim::ChoiceKey key, Faults possible) override;
  void watch(sim::Candidate& task, const sim::Move& move, const sim::Outcome& outcome) override;

 private:
  struct Branch {
    std::uint32_t taken;
    std::uint32_t count;
  };
  struct Visit {
    std::uint64_t state;
    std::uint32_t search;
    std::uint32_t preemptions;
  };
  struct Progress;

  struct Object {
    std::uint64_t write = 0;
    std::uint64_t reads = 0;  // Since that.
  };

  struct Task {
    std::uint64_t hash = 0;
    // What it has done, to no effect, since anything last changed. Doing it again is spinning.
    std::vector<std::uint64_t> looks;
    std::uint64_t looks_since = 0;
    unsigned repeats = 0;
  };

  std::uint32_t branch(std::uint32_t count);
  bool has_been_here(const sim::Decision& decision);
  bool is_repeat(Task& task, const sim::Move& move, const sim::Outcome& outcome);
  unsigned repeats_of(const sim::Candidate& candidate) const;
  bool can_afford_one() const { return preemptions_ < limits_.preemptions; }

  Exhaustive limits_;
  SharedMemory progress_memory_;
  SharedMemory path_memory_;
  SharedMemory visits_memory_;
  Progress& progress_;

  // Of the present run.
  std::size_t depth_ = 0;
  unsigned preemptions_ = 0;
  bool is_known_ground_ = false;
  std::uint64_t state_ = 0;
  std::uint64_t changes_ = 0;
  std::vector<Object> objects_;  // The first stands for the runtime.
  std::vector<Task> tasks_;
  std::vector<sim::Candidate*> options_;
};

}  // namespace weft::props
