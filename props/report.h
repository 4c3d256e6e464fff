// A failure in words, on one screen.
#pragma once

#include <string>
#include <vector>

#include "weft/props/run.h"

namespace weft::props {

// What failed, with which arguments, the events that matter, and what the run printed.
// `parameters` is their declaration, from which the arguments get their names.
std::string describe_run(const TracedRun& run, const std::string& parameters,
                         const std::vector<std::string>& arguments, std::size_t most_events);

// Such as "2 preemptions, 1 early timer (>)".
std::string describe_schedule(const Schedule& schedule);

// What to run again.
struct TestAddress {
  std::string target;      // Bazel's label, or empty outside Bazel.
  std::string program;     // The binary's path.
  std::string test;        // "Suite.Name".
  bool is_in_weft = true;  // Other projects have no tools/bazel.
};

// One line for a shell.
std::string replay_command(const TestAddress& address, const std::string& token);

}  // namespace weft::props
