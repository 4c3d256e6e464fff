// The simulator's models, on real threads.
#include "weft/props/suites/models/model.h"

namespace weft::suites {
namespace {

class Stress : public testing::TestWithParam<Mechanism> {};

TEST_P(Stress, MatchesItsModel) {
  SKIP_WITHOUT_IO_URING();
  constexpr unsigned kPlots = 150;
  const rc::Gen<Plot> plots = rc::gen::arbitrary<Plot>();
  for (unsigned seed = 0; seed < kPlots && !HasFailure(); ++seed) {
    const Plot plot = plots(rc::Random(seed)).value();
    SCOPED_TRACE(testing::PrintToString(plot));
    perform(GetParam(), plot);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Stress, testing::ValuesIn(all_mechanisms()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace weft::suites
