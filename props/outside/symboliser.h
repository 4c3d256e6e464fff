#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft::props::outside {

// Either is empty if the binary does not say.
struct SourceFrame {
  std::string symbol;  // Mangled.
  std::string place;   // "folder/file.cc:12"
};

// Asks addr2line, and returns nothing without it. Inlining gives an offset several frames, the
// innermost first. An empty `module` is the program itself.
std::vector<SourceFrame> symbolise(const std::string& module,
                                   std::span<const std::uintptr_t> offsets);

}  // namespace weft::props::outside
