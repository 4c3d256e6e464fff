#include "weft/props/settings.h"
#include "weft/tests/harness/find.h"

namespace weft::props {
namespace {

using testing::ContainsRegex;

TEST(Replay, OriginalSeedIsAnnouncedAndFailsAgain) {
  const Subject subject = make_subject(add_racily);
  std::string line;
  const Finding finding =
      examine({.subject = subject, .announce = [&](const std::string& text) { line = text; }},
              {.most_runs = 1000});
  const Token original = Token::parse(line.substr(line.find('=') + 1)).value();
  EXPECT_NE(original.to_string(), finding.token);
  EXPECT_THAT(replay({subject}, original).report, HasSubstr("failed in a replay"));
}

TEST(Replay, SearchIsFixedByItsSeed) {
  const Subject subject = make_subject(add_racily);
  const auto token_of = [&](std::uint64_t seed) {
    return examine({subject}, {.seed = seed, .most_runs = 1000}).token;
  };
  EXPECT_EQ(token_of(1), token_of(1));
  EXPECT_NE(token_of(1), token_of(2));
}

TEST(Replay, SaysWhereItDiverges) {
  int extra_step_at = -1;
  bool checks = true;
  const Subject subject = make_subject([&] {
    for (int i = 0; i < 8; ++i) i == extra_step_at ? yield() : fence();
    EXPECT_FALSE(checks);
  });
  const Token token = Token::parse(examine({subject}, {.most_runs = 1}).token).value();
  checks = false;
  EXPECT_EQ(replay({subject}, token).report, "");
  extra_step_at = 4;
  EXPECT_THAT(replay({subject}, token).report,
              HasSubstr("diverged at step 7, `main yield` (it still matched at step 6)"));
  EXPECT_THAT(replay({make_subject([] { std::_Exit(0); })}, token).report,
              HasSubstr("ended early"));
  EXPECT_THAT(replay({make_subject([](int /*number*/) {})}, token).report,
              HasSubstr("at step 0: its arguments"));
}

// One that a user may have kept. It must open in every later release.
constexpr std::string_view kStoredToken =
    "v1.4d1025d1-e4d6.cf2b02dcab04ab8e.4-0..342ac461d8c-10-6df6a8bf4ec.f-96-ec-3c-38-97-2e-25-f4-"
    "7a-5e-34-4539e556.7e5122";

TEST(Tokens, StoredOneOpensWhole) {
  const Token token = Token::parse(kStoredToken).value();
  EXPECT_EQ(token.seed, (Seed{0xcf2b02dcab04ab8e, 4, 0}));
  EXPECT_EQ(token.schedule.at(0).key, (sim::ChoiceKey{0x342ac461d8c, 1, sim::Stream::schedule}));
  EXPECT_EQ(token.to_string(), kStoredToken);
}

TEST(Tokens, AnyCutOrEditIsRefused) {
  for (std::size_t place = 0; place < kStoredToken.size(); ++place) {
    EXPECT_FALSE(Token::parse(kStoredToken.substr(0, place))) << place;
    std::string edited(kStoredToken);
    edited[place] = edited[place] == '1' ? '2' : '1';
    EXPECT_FALSE(Token::parse(edited)) << edited;
  }
  EXPECT_THAT(Token::parse("v9.1.2").error(), HasSubstr("its format is v9"));
}

TEST(SettingsParsing, TakesThemAsPeopleTypeThem) {
  std::string wrapped(kStoredToken);
  wrapped.insert(40, "\r\n  ");
  const Settings settings = Settings::parse({{"WEFT_SEED", " 0X1F\r"},
                                             {"weft_runs", "25 "},
                                             {"WEFT_SECONDS", "0.5"},
                                             {"WEFT_REPLAY", wrapped},
                                             {"RC_PARAMS", ""}})
                                .value();
  EXPECT_EQ(settings.seed, 31U);
  EXPECT_EQ(settings.runs, 25U);
  EXPECT_EQ(settings.time, 500ms);
  EXPECT_EQ(settings.replay.value_or(Token()).to_string(), kStoredToken);
  EXPECT_TRUE(Settings::parse({{"WEFT_SEED", "Random"}})->seed_is_random);
}

TEST(SettingsParsing, RefusesTheRestByName) {
  const std::vector<Environment::value_type> bad = {
      {"WEFT_SEEDS", "1"},    {"WEFT_SEED", "-1"},  {"WEFT_SEED", "99999999999999999999"},
      {"WEFT_RUNS", "0"},     {"WEFT_RUNS", "1e6"}, {"WEFT_SECONDS", "nan"},
      {"WEFT_SECONDS", "5s"}, {"WEFT_REPLAY", "x"}, {"RC_PARAMS", "seed=1"}};
  for (const auto& setting : bad) {
    const auto parsed = Settings::parse({setting});
    EXPECT_THAT(parsed ? "" : parsed.error(),
                HasSubstr(setting.first + '=' + setting.second + " is refused"));
  }
}

TEST(Reports, QuoteWhatTheShellWouldRead) {
  EXPECT_EQ(replay_command({.program = "./my test", .test = "A.it's"}, "v1"),
            R"(WEFT_REPLAY=v1 './my test' '--gtest_filter=A.it'\''s')");
}

TEST(Reports, NameArgumentsAndShowMessages) {
  const auto body = [](const std::pair<int, int>& /*pair*/, bool /*flag*/) {
    Channel<int> channel(1);
    EXPECT_FALSE(channel.send(60));
  };
  const Subject subject = make_subject(body, {}, "(const std::pair<int, int>& both, bool flag)");
  EXPECT_THAT(
      examine({subject}, {.most_runs = 1}).report,
      ContainsRegex("replay_test.cc:[0-9]+: Value of.*  both = \\(0, 0\\)\n  flag = false\n\n"
                    "    0.000003s  main  send 60 -> Channel#1  replay_test.cc:[0-9]+\n"));
}

}  // namespace
}  // namespace weft::props
