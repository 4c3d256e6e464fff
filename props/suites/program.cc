#include "weft/props/suites/program.h"

#include <array>

namespace weft::suites {

using Kind = Instruction::Kind;

std::ostream& operator<<(std::ostream& out, const Program& program) {
  constexpr std::array kNames = {"spawn", "go",           "spawn_pinned", "yield", "sleep",
                                 "park",  "park_briefly", "wake",         "start", "send",
                                 "relay", "relay_wake",   "crash",        "finish"};
  out << program.workers << " workers";
  for (const auto& [kind, who, what] : program.instructions) {
    out << "; " << who << ": " << kNames.at(static_cast<int>(kind)) << ' ' << what;
  }
  return out;
}

rc::Gen<Program> programs() {
  namespace gen = rc::gen;
  const auto range = [](unsigned least, unsigned end) {
    return gen::resize(rc::kNominalSize, gen::inRange(least, end));
  };
  const auto kinds = gen::weightedElement<Kind>({{2, Kind::spawn},
                                                 {1, Kind::go},
                                                 {1, Kind::spawn_pinned},
                                                 {2, Kind::yield},
                                                 {1, Kind::sleep},
                                                 {2, Kind::park},
                                                 {1, Kind::park_briefly},
                                                 {4, Kind::wake},
                                                 {3, Kind::start},
                                                 {8, Kind::send},
                                                 {2, Kind::relay},
                                                 {1, Kind::relay_wake},
                                                 {1, Kind::crash},
                                                 {1, Kind::finish}});
  const auto instructions = gen::container<std::vector<Instruction>>(
      gen::construct<Instruction>(kinds, range(0, kFibers), range(0, 12)));
  return gen::construct<Program>(range(1, 5), instructions);
}

}  // namespace weft::suites
