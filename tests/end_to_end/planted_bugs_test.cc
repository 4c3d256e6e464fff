// The default search finds each bug that is planted in the store, and tells it briefly.
#include <algorithm>

#include <gmock/gmock.h>

#include "weft/tests/support/process.h"

namespace weft {
namespace {

struct Bug {
  std::string name;
  std::string symptom;
  std::string clue;
};

class PlantedBugs : public testing::TestWithParam<Bug> {};

TEST_P(PlantedBugs, AreFoundAndShrunkToAShortStory) {
  const auto [status, report] =
      Process({"tests/end_to_end/planted_bugs_opt", "--gtest_filter=*." + GetParam().name})
          .finish();
  EXPECT_EQ(status, 1);
  EXPECT_THAT(report, testing::AllOf(testing::HasSubstr("Shrunk to"),
                                     testing::ContainsRegex(GetParam().symptom),
                                     testing::ContainsRegex(GetParam().clue)));
  EXPECT_LT(std::ranges::count(report, '\n'), 100) << report;
}

INSTANTIATE_TEST_SUITE_P(
    Store, PlantedBugs,
    testing::Values(Bug{"AcknowledgingBeforeTheSync",
                        "not linearizable|commit the same entries|votes once",
                        "loses .*writes to log"},
                    Bug{"NoDirectorySync", "not linearizable|commit the same entries|votes once",
                        "loses the rename to log"},
                    Bug{"AVoteNotSaved", "votes once in a term", "restart m"},
                    Bug{"AStaleLeadersRead", "not linearizable", "partition|pause|hold"},
                    Bug{"CommittingAnEarlierTermByCount", "commit the same entries|never replaced",
                        "leads term"}),
    [](const auto& bug) { return bug.param.name; });

}  // namespace
}  // namespace weft
