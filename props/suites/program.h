// Whole programs of spawn, send, park, wake and crash, for rapidcheck to generate.
#pragma once

#include <ostream>
#include <vector>

#include "weft/props/rapidcheck.h"

namespace weft::suites {

// Any list of these is a valid program, which lets it shrink freely. `who` is the fiber that does
// it, and `what` picks among whatever exists by then.
struct Instruction {
  enum class Kind : std::uint8_t {
    spawn,  // Starts fiber `what`, if nobody has.
    go,
    spawn_pinned,
    yield,
    sleep,
    park,
    park_briefly,  // With a deadline.
    wake,          // Park `what`, even if that is long over.
    start,         // An isolate, on shard `what`.
    send,          // To isolate `what`, even if that is long dead.
    relay,         // Has isolate `what` send to the next.
    relay_wake,    // Has isolate `what` wake the latest park.
    crash,
    finish,
  };

  Kind kind;
  unsigned who;
  unsigned what;
};

inline constexpr unsigned kFibers = 4;

struct Program {
  unsigned workers;
  std::vector<Instruction> instructions;
};

std::ostream& operator<<(std::ostream& out, const Program& program);

rc::Gen<Program> programs();

}  // namespace weft::suites

template <>
struct rc::Arbitrary<weft::suites::Program> {
  static Gen<weft::suites::Program> arbitrary() { return weft::suites::programs(); }
};
