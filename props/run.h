// What identifies a run, and what is known of one that failed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weft/props/subject.h"

namespace weft::props {

// Everything that a run of the search depends on.
struct Seed {
  std::uint64_t value = 0;    // For the arguments and the strategy.
  std::uint32_t size = 0;     // rapidcheck's, for the arguments.
  std::uint32_t horizon = 0;  // How many decisions the strategy expects.

  bool operator==(const Seed&) const = default;
};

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
