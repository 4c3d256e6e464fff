// What a run logs and prints, and state that belongs to one run.
#include <cstdio>

#include "weft/tests/harness/find.h"

namespace weft::props {
namespace {

TEST(Output, IsShownOnlyForTheReportedRunWithNodeAndTime) {
  const Finding finding = find([](unsigned number) {
    std::printf("printed %u\n", number);
    sleep(2s).value();
    log(LogLevel::info, "logged ", number);
    EXPECT_LT(number, 3U);
  });
  EXPECT_GT(finding.runs, 1U);
  EXPECT_THAT(
      finding.run.output,
      testing::AllOf(HasSubstr("printed 3\n"),
                     testing::ContainsRegex("2\\.0000[0-9]+s [a-z0-9#]+ info main: logged 3 ")));
  EXPECT_EQ(std::ranges::count(finding.run.output, '\n'), 2);
  EXPECT_THAT(finding.report, HasSubstr("logged 3"));
}

TEST(Output, LoggingChangesNoSchedule) {
  for (const Grain grain : {Grain::operations, Grain::internals}) {
    const auto race = [grain](bool logs) {
      const auto body = [logs] {
        Atomic<int> total;
        TaskGroup group;
        for (int i = 0; i < 2; ++i) {
          group.spawn([&] {
            const int seen = total.load();
            if (logs) log(LogLevel::info, "saw ", seen);
            total.store(seen + 1);
          });
        }
        group.join();
        EXPECT_EQ(total.load(), 2);
      };
      return find(body, {.runs = 5000, .grain = grain}).token;
    };
    EXPECT_NE(race(false), "");
    EXPECT_EQ(race(true), race(false));
  }
}

NodeLocal<int> visits;

TEST(NodeLocals, StartAfreshInEachRun) {
  EXPECT_EQ(find([] { EXPECT_EQ(++*visits, 1); }, {.runs = 10}).report, "");
}

}  // namespace
}  // namespace weft::props
