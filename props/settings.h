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

  std::uint64_t seed = 0;
  bool seed_is_random = false;
  std::optional<std::uint64_t> runs;
  std::optional<std::chrono::duration<double>> time;
  std::optional<Token> replay;

  // Bazel's.
  std::uint64_t repetition = 0;
  std::optional<std::chrono::seconds> timeout;
  std::string target;
};

}  // namespace weft::props
