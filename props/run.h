// What identifies a run, and what is known of one that failed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weft/props/seed.h"
#include "weft/props/subject.h"

namespace weft::props {

// The arguments that a seed gives, and their ways to shrink.
rc::Shrinkable<Case> generate(const Subject& subject, const Seed& seed);

struct Failure {
  sim::FailureKind kind{};
  std::string message;
  std::string site;  // Such as "bank_test.cc:31", or empty.

  // Whether `smaller` has the same cause, though values in its message may differ.
  bool is_reproduced_by(const Failure& smaller) const;
};

using Schedule = std::vector<sim::Departure>;

std::size_t count_preemptions(const Schedule& schedule);

struct TracedEvent {
  std::uint64_t step;
  Clock::time_point time;
  std::uint64_t digest;
  std::string actor;
  std::string what;
  std::string site;
  bool is_internal;
  bool departs;
  std::string node;  // Empty if it is the world's doing.
  bool is_fault;     // A fault, or the end of one.
  std::optional<std::size_t>
      cause;  // The index of the earlier event whose message or wake led to it.
};

// A run that was made on its own, in a fresh process.
struct TracedRun {
  std::optional<Failure> failure;
  Schedule schedule;
  std::vector<TracedEvent> events;
  std::uint64_t steps = 0;
  std::string output;  // What it printed.
};

}  // namespace weft::props
