#include "weft/sim/fault.h"

#include <array>

namespace weft::sim {

std::string_view name_of(Fault fault) {
  constexpr std::array<std::string_view, Faults::kKinds> kNames = {"kill",
                                                                   "power loss",
                                                                   "pause",
                                                                   "partition",
                                                                   "one-way partition",
                                                                   "held link",
                                                                   "connection reset",
                                                                   "lost datagram",
                                                                   "duplicated datagram",
                                                                   "late datagram",
                                                                   "disk error",
                                                                   "full disk",
                                                                   "failed sync",
                                                                   "bit flip",
                                                                   "misdirected write",
                                                                   "clock skew",
                                                                   "clock setback",
                                                                   "clock drift",
                                                                   "isolate crash",
                                                                   "fiber cancel",
                                                                   "refused allocation"};
  return kNames.at(static_cast<std::size_t>(fault));
}

}  // namespace weft::sim
