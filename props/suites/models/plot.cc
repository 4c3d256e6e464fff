#include "weft/props/suites/models/plot.h"

#include <array>

namespace weft::suites {

std::ostream& operator<<(std::ostream& out, const Plot& plot) {
  constexpr std::array kUpsets{"nothing", "stop", "drain", "shutdown"};
  out << "size " << plot.size << " on " << plot.workers << " workers, "
      << kUpsets.at(static_cast<std::size_t>(plot.upset)) << " after " << plot.delay;
  for (const Party& party : plot.parties) {
    out << "; role " << party.role << " x" << party.calls << " within " << party.patience
        << (party.is_cancelled ? ", cancelled" : "") << (party.is_pinned ? ", pinned" : "");
  }
  return out;
}

}  // namespace weft::suites

rc::Gen<weft::suites::Plot> rc::Arbitrary<weft::suites::Plot>::arbitrary() {
  using namespace weft::suites;
  const auto party = gen::construct<Party>(
      gen::element(0U, 1U, 2U, 3U), gen::element(1U, 2U, 4U), gen::element(0U, 0U, 0U, 3U, 20U),
      gen::element(false, false, false, true), gen::element(false, true));
  const auto parties = gen::map(gen::resize(8, gen::container<std::vector<Party>>(party)),
                                [](std::vector<Party> all) {
                                  all.resize(std::min(all.size(), kMostParties));
                                  return all;
                                });
  return gen::construct<Plot>(
      parties, gen::element(0U, 1U, 2U), gen::element(2U, 2U, 3U, 1U),
      gen::element(Upset::none, Upset::none, Upset::stop, Upset::drain, Upset::shutdown),
      gen::element(0U, 1U, 2U, 3U, 5U, 8U));
}
