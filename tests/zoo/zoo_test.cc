#include <gmock/gmock.h>

#include "weft/tests/zoo/subject.h"

namespace weft::zoo {
namespace {

class Zoo : public testing::TestWithParam<std::size_t> {
 protected:
  const Specimen& specimen = specimens()[GetParam()];
};

TEST_P(Zoo, TheBugIsFoundAndReplays) {
  if (specimen.name == "SafeStack") GTEST_SKIP() << "It takes many runs: see //tests/zoo:report.";
  const props::Subject subject = subject_of(specimen, Version::buggy);
  const props::Finding finding = props::examine({subject}, {.most_runs = most_runs_for(specimen)});
  ASSERT_TRUE(finding.run.failure) << finding.report;
  EXPECT_THAT(finding.run.failure->message, testing::HasSubstr(specimen.symptom));
  if (specimen.name.ends_with("_100")) {
    EXPECT_LE(finding.run.schedule.size(), 4U) << "the bystanders are no part of the story";
  }
  EXPECT_THAT(props::replay({subject}, props::Token::parse(finding.token).value()).report,
              testing::HasSubstr("failed in a replay"));
}

TEST_P(Zoo, TheTwinRaisesNoAlarm) {
  const props::Subject subject = subject_of(specimen, Version::fixed);
  EXPECT_EQ(props::examine({subject}, {.most_runs = 200}).report, "");
}

TEST(SmallSpecimens, ShrinkingLeavesAtMostOnePreemptionTooMany) {
  for (const Specimen& specimen : specimens()) {
    constexpr std::array kSmall = {"reorder_3",        "reorder_4", "twostage", "wronglock_3",
                                   "bluetooth_driver", "account",   "lazy01",   "stack",
                                   "token_ring",       "deadlock01"};
    if (!std::ranges::contains(kSmall, specimen.name)) continue;
    props::Subject subject = subject_of(specimen, Version::buggy);
    const std::size_t left =
        props::count_preemptions(props::examine({subject}, {.most_runs = 1000}).run.schedule);
    if (left < 2) continue;
    subject.options.exhaustive = Exhaustive{static_cast<unsigned>(left - 2)};
    EXPECT_EQ(props::examine({subject}, {}).report, "") << specimen.name;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Zoo, testing::Range<std::size_t>(0, specimens().size()),
                         [](const auto& index) { return specimens()[index.param].name; });

}  // namespace
}  // namespace weft::zoo
