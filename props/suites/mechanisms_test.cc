#include "weft/props/property.h"
#include "weft/props/suites/models/model.h"

namespace weft::suites {
namespace {

class Mechanisms : public testing::TestWithParam<Mechanism> {
 protected:
  static void check_at(Grain grain) {
    check([](const Plot& plot) { perform(GetParam(), plot); },
          {.runs = 2000, .grain = grain, .own_runtime = true});
  }
};

TEST_P(Mechanisms, MatchTheirModelAtEveryOperation) { check_at(Grain::operations); }
TEST_P(Mechanisms, MatchTheirModelAtEveryAtomic) { check_at(Grain::internals); }

INSTANTIATE_TEST_SUITE_P(All, Mechanisms, testing::ValuesIn(all_mechanisms()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace weft::suites
