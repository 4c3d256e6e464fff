// A run, as one word for a shell. docs/properties.md gives the format.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "weft/props/run.h"

namespace weft::props {

// A few digests from along a run, to tell where a replay goes another way.
struct Fingerprint {
  static Fingerprint of(const std::vector<TracedEvent>& events);

  // Says where `run` is first seen to differ, or nothing if it has all of these events.
  std::optional<std::string> divergence(const TracedRun& run) const;

  std::uint64_t event_count = 0;
  std::vector<std::uint32_t> marks;

  bool operator==(const Fingerprint&) const = default;
};

struct Token {
  // The error says what is wrong with it.
  static std::expected<Token, std::string> parse(std::string_view text);
  std::string to_string() const;

  std::uint32_t property = 0;  // A hash of its name.
  Seed seed;                   // With a horizon, its strategy makes the choices.
  std::vector<std::uint32_t> path;
  std::uint32_t arguments = 0;  // A hash of how they print.
  Schedule schedule;            // Without a horizon, this does.
  Fingerprint fingerprint;
};

}  // namespace weft::props
