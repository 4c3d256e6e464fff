// What the environment asks of the search.
#pragma once

#include <chrono>
#include <expected>
#include <map>
#include <optional>
#include <string>

#include "weft/props/token.h"

namespace weft::props {

using Environment = std::map<std::string, std::string>;

Environment process_environment();

struct Settings {
  // The error names the setting and what it takes.
  static std::expected<Settings, std::string> parse(const Environment& environment);

  // Whether it asks for so much that all cores, and all shards, are to search each property.
  bool is_long() const { return !replay && (time || jobs || runs >= 10'000U); }

  std::uint64_t seed = 0;
  bool seed_is_random = false;
  std::optional<std::uint64_t> runs;
  std::optional<std::chrono::duration<double>> time;
  std::optional<Token> replay;
  std::optional<std::uint64_t> stop_at;
  std::optional<unsigned> jobs;

  // Bazel's.
  std::uint64_t repetition = 0;
  std::optional<std::chrono::seconds> timeout;
  std::string target;
  bool is_in_weft = true;
  std::string outputs;
  std::uint64_t shard = 0;
};

}  // namespace weft::props
