// Sequences of socket and file operations, which either backend can perform.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "weft/runtime/fiber.h"
#include "weft/runtime/io.h"

namespace weft::differential {

enum class Subject : std::uint8_t { tcp, unix_stream, udp, files };

// Any numbers make an operation: the first picks it, and the rest its arguments.
using Step = std::array<std::uint8_t, 4>;

struct Script {
  Subject subject;
  std::vector<Step> steps;
};

struct Stage {
  Address address;        // On loopback, and the script's own, with the next two ports.
  Clock::duration pause;  // After each step, for packets to arrive.
  // For each step, whether it is known not to wait for long. The others give up at once.
  std::vector<bool> will_finish;
};

inline constexpr std::string_view kWouldWait = "would wait";

// A line for each step, with what it was and how it ended. It needs a fiber, and a fresh working
// directory.
std::vector<std::string> perform(const Script& script, const Stage& stage);

}  // namespace weft::differential
