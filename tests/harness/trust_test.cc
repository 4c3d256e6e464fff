// Invariants, repeated runs, long searches, saved failures, and shrinking at its limits.
#include <fstream>

#include "weft/props/invariant.h"
#include "weft/props/saved_failure.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/tests/harness/find.h"
#include "weft/tests/support/scratch_directory.h"

namespace weft::props {
namespace {

using testing::AllOf;

TEST(Invariants, AreCheckedAfterEveryStep) {
  const auto move_money = [](bool is_atomic) {
    return [=] {
      int here = 10;
      int there = 0;
      const Invariant total([&] { always(here + there == 10, "the money is all there"); });
      --here;
      if (!is_atomic) yield();
      ++there;
      yield();
    };
  };
  EXPECT_EQ(find(move_money(true)).report, "");
  EXPECT_THAT(find(move_money(false)).report, HasSubstr("not always: the money is all there"));
}

TEST(RepeatedRuns, ADifferenceIsReportedAtItsFirstStep) {
  const Finding finding = find([] {
    static int runs = 0;
    fence();
    ++runs % 2 == 0 ? yield() : fence();
  });
  EXPECT_EQ(kind_of(finding), FailureKind::nondeterminism);
  EXPECT_THAT(finding.report,
              testing::ContainsRegex("trust_test.cc:[0-9]+: two runs .* first differ at step 4, "
                                     "where the second does `yield`"));
}

TEST(LongSearches, GoOnPastAFailureGroupByCauseAndSayWhatTheyCovered) {
  const Subject subject = make_subject([] {
    const std::uint64_t luck = random_below(100);
    sometimes(luck > 50, "lucky");
    EXPECT_NE(luck, 0U);
    EXPECT_NE(luck / 2, 1U);
  });
  std::string told;
  const Finding finding =
      examine({.subject = subject, .announce = [&](const std::string& line) { told += line; }},
              {.most_runs = 2001, .jobs = 2});
  EXPECT_EQ(finding.runs, 2001U);
  EXPECT_THAT(told, AllOf(HasSubstr("in 2 processes, and found 2 causes"),
                          testing::ContainsRegex("Held [0-9]{3,4} times: .*lucky")));
  EXPECT_THAT(
      finding.report,
      testing::ContainsRegex(
          "failed in [0-9]+ of 2001 runs.*luck / 2.*Replay it.*failed in.*\\(luck\\).*Replay it"));
}

// It needs three particular preemptions, which one run does not stumble on.
std::function<void()> rare_race(int extra_steps) {
  return [=] {
    Atomic<int> turn;
    const auto play = [&](int first) {
      for (int i = 0; i < extra_steps; ++i) fence();
      for (int wanted = first; wanted < 6; wanted += 2) {
        if (int expected = wanted; !turn.compare_exchange(expected, wanted + 1)) return;
      }
    };
    TaskGroup group;
    for (const int first : {0, 1}) group.spawn(play, first);
    group.join();
    EXPECT_LT(turn.load(), 6);
  };
}

TEST(SavedFailures, RunFirstAndOutliveAnEdit) {
  const Token token = Token::parse(find(rare_race(0)).token).value();
  const auto retry = [&](const std::function<void()>& body) {
    const Subject subject = make_subject(body);
    return examine({.subject = subject, .saved = {token}}, {.most_runs = 1}).report;
  };
  EXPECT_THAT(retry(rare_race(0)), HasSubstr("failed as it was saved"));
  EXPECT_THAT(retry(rare_race(1)), HasSubstr("failed near a saved failure"));
  EXPECT_EQ(retry([] { yield(); }), "");
}

// One that a user may have kept. It must open in every later release.
constexpr std::string_view kStored = R"(weft saved failure: 1
test: Bank.NeverOverdraws
token: v1.4d1025d1-e4d6.cf2b02dcab04ab8e.4-0..342ac461d8c-10-6df6a8bf4ec.f-96-ec-3c-38-97-2e-25-f4-7a-5e-34-4539e556.7e5122

# A story: of two lines
#
# and a gap.
)";

TEST(SavedFailures, OpenAsPeopleSaveThem) {
  EXPECT_EQ(SavedFailure::parse(kStored).value().to_string("A story: of two lines\n\nand a gap."),
            kStored);
  std::string typed = "\xef\xbb\xbf\n";
  for (const char c : kStored) typed += c == '\n' ? std::string(" \r\n\r\n\t") : std::string(1, c);
  typed.replace(typed.find("token:"), 9, "TOKEN : V");
  typed.insert(typed.find(": V") + 3, "1");
  EXPECT_EQ(SavedFailure::parse(typed).value().token.to_string(),
            SavedFailure::parse(kStored)->token.to_string());
  std::erase(typed, '\n');
  EXPECT_EQ(SavedFailure::parse(typed).value().test, "Bank.NeverOverdraws");
}

TEST(SavedFailures, AnyCutOrEditOfWhatMattersIsRefused) {
  const std::string_view fields = kStored.substr(0, kStored.find("\n\n"));
  for (std::size_t place = 0; place < fields.size(); ++place) {
    EXPECT_FALSE(SavedFailure::parse(fields.substr(0, place))) << place;
    std::string edited(kStored);
    edited[place] = edited[place] == '7' ? '8' : '7';
    EXPECT_FALSE(SavedFailure::parse(edited)) << edited;
  }
  EXPECT_THAT(SavedFailure::parse("weft saved failure: 2\nnew: field").error(),
              HasSubstr("its format is 2"));
}

TEST(SavedFailures, AreFoundBesideTheirSourceAndMustNameATest) {
  const ScratchDirectory directory;
  std::ofstream("bank_test.Bank.NeverOverdraws.weft") << kStored;
  std::ofstream("other_test.A.B.weft") << "not ours";
  EXPECT_EQ(load_saved_failures("bank_test.cc", {"Bank.NeverOverdraws"}).value().size(), 1U);
  EXPECT_THAT(load_saved_failures("bank_test.cc", {"Bank.Renamed"}).error(),
              HasSubstr("there is no test Bank.NeverOverdraws"));
  EXPECT_THAT(load_saved_failures("other_test.cc", {}).error(),
              HasSubstr("other_test.A.B.weft is refused: the line `not ours`"));
}

TEST(Tokens, GeneratedOnesComeBackWholeAndNoMutantPassesForThem) {
  sim::Random random(1);
  for (int round = 0; round < 2000; ++round) {
    Token token{.property = random.below(UINT32_MAX),
                .seed = {random.next(), random.below(100), random.below(9),
                         static_cast<Method>(random.below(kMethods))}};
    while (!random.one_in(3)) token.seed.aim.add(random.next());
    while (!random.one_in(8)) token.seed.forks.add({random.below(1000), random.below(UINT32_MAX)});
    while (!random.one_in(3)) token.path.push_back(random.below(50));
    while (!random.one_in(4))
      token.schedule.push_back(
          {{random.next(), random.below(99), static_cast<sim::Stream>(random.below(sim::kStreams))},
           random.next(),
           false});
    std::string text = token.to_string();
    const Token parsed = Token::parse(text).value();
    ASSERT_EQ(std::tuple(parsed.seed, parsed.path, parsed.to_string()),
              std::tuple(token.seed, token.path, text));
    text.erase(random.below(text.size()), 1 + random.below(3));
    ASSERT_FALSE(Token::parse(text)) << text;
  }
}

#if !defined(WEFT_ASAN) && !defined(WEFT_TSAN)
TEST(Shrinking, TakesAHundredThousandStepsDownToTheOneThatMatters) {
  const Finding finding = find([] {
    Atomic<int> noise;
    Atomic<int> total;
    TaskGroup group;
    for (int task = 0; task < 2; ++task) {
      group.spawn([&] {
        for (int i = 0; i < 50'000; ++i) noise.fetch_add(1);
        total.store(total.load() + 1);
      });
    }
    group.join();
    EXPECT_EQ(total.load(), 2);
  });
  EXPECT_GT(finding.run.steps, 100'000U);
  EXPECT_EQ(kind_of(finding), FailureKind::assertion);
  EXPECT_LE(finding.run.schedule.size(), 8U) << finding.report;
}

TEST(Shrinking, AlsoALoopThatNeverYields) {
  const Finding finding = find([](std::uint8_t steps) {
    for (unsigned i = 0; i < steps; ++i) yield();
    for (volatile bool is_stuck = steps > 2; is_stuck;) {
    }
  });
  EXPECT_EQ(kind_of(finding), FailureKind::hang);
  EXPECT_THAT(finding.arguments, ElementsAre("3"));
}
#endif

}  // namespace
}  // namespace weft::props
