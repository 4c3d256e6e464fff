// What the runs of a search have done and reached.
#pragma once

#include <array>
#include <map>
#include <string>

#include "weft/props/shared_text.h"
#include "weft/runtime/platform/site.h"
#include "weft/sim/choices.h"

namespace weft::props {

struct Coverage {
  Coverage& operator+=(const Coverage& other);
  // A few lines.
  std::string to_string() const;

  std::uint64_t runs = 0;
  std::uint64_t steps = 0;
  double simulated_seconds = 0;
  std::size_t races = 0;  // These two are the most that one process has seen.
  std::size_t states = 0;
  bool has_checked = false;  // A run was neither discarded nor skipped.
  std::array<std::uint64_t, Faults::kKinds> faults{};
  // How often each sometimes() has held, by its place and words.
  std::map<std::string, std::uint64_t> claims;
};

// The calls of sometimes(), in zeroed shared memory.
class Claims {
 public:
  void note(bool holds, std::string_view words, Site site);
  std::map<std::string, std::uint64_t> all() const;

 private:
  static constexpr std::size_t kRoom = 4096;

  struct Claim {
    std::uint64_t hash;  // 0 in a free place.
    std::uint64_t times_held;
    Text<256> words;
  };

  std::size_t count_;
  std::array<Claim, kRoom> table_;
};

}  // namespace weft::props
