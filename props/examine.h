// The whole course of one property, apart from GoogleTest: search, confirm, shrink and report, or
// else replay.
#pragma once

#include <functional>
#include <string>

#include "weft/props/report.h"
#include "weft/props/search.h"
#include "weft/props/token.h"

namespace weft::props {

struct Examination {
  const Subject& subject;
  TestAddress address;
  std::uint32_t name_hash = 0;
  // Gets what must be seen even if the test is killed later.
  std::function<void(const std::string&)> announce = [](const std::string& /*line*/) {};
  std::vector<Token> saved;  // They run first.
};

struct Finding {
  std::uint64_t runs = 0;  // Of the search.
  std::string report;      // Empty if it passed.

  // Of the run reported, if any.
  TracedRun run;
  std::vector<std::string> arguments;
  std::string token;
};

Finding examine(const Examination& examination, const Budget& budget);

// With `stop_at` it runs in this process, for a debugger, and never returns: see Sandbox::debug().
Finding replay(const Examination& examination, const Token& token,
               std::optional<std::uint64_t> stop_at = std::nullopt);

}  // namespace weft::props
