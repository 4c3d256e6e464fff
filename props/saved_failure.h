// A failure that is kept beside its test, as text. docs/debugging.md gives the format.
#pragma once

#include <expected>
#include <filesystem>
#include <vector>

#include "weft/props/token.h"

namespace weft::props {

// What tells a property from all others. `ordinal` counts the checks within one GoogleTest case.
std::uint64_t hash_of_property(std::string_view test, unsigned ordinal);

struct SavedFailure {
  // The error says what is wrong with it.
  static std::expected<SavedFailure, std::string> parse(std::string_view text);
  // `story` is for people, and goes in as comments.
  std::string to_string(std::string_view story) const;

  std::string test;  // "Suite.Name".
  Token token;
};

// Such as "bank_test.Bank.Balances.weft", for a test in bank_test.cc.
std::string file_name_for(const std::filesystem::path& source, std::string_view test,
                          std::string_view extension);

// Those in the folder of `source` whose names start as file_name_for() has it, in order. The error
// names a file that cannot be read, or whose test is not among `tests`.
std::expected<std::vector<SavedFailure>, std::string> load_saved_failures(
    const std::filesystem::path& source, const std::vector<std::string>& tests);

}  // namespace weft::props
