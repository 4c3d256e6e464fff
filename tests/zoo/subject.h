#pragma once

#include "weft/props/examine.h"
#include "weft/tests/zoo/zoo.h"

namespace weft::zoo {

inline props::Subject subject_of(const Specimen& specimen, Version version) {
  return props::make_subject([&specimen, version] { specimen.program(version); },
                             {.faults = specimen.faults});
}

// As in the published comparison.
inline std::uint64_t most_runs_for(const Specimen& specimen) {
  return specimen.name == "SafeStack" ? 1'000'000 : 10'000;
}

}  // namespace weft::zoo
