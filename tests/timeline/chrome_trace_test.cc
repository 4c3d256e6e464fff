#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "weft/props/timeline/timeline.h"
#include "weft/tests/timeline/runs.h"

namespace weft::props {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;

std::vector<Json> records(const TracedRun& run, const std::string& phase) {
  std::vector<Json> found = Json::parse(chrome_trace(run)).at("traceEvents");
  std::erase_if(found, [&](const Json& record) { return record.at("ph") != phase; });
  return found;
}

// The steps of the slices that each record of a phase lies in.
std::vector<int> steps_under(const TracedRun& run, const std::string& phase) {
  std::vector<int> steps;
  for (const Json& record : records(run, phase)) {
    for (const Json& slice : records(run, "X")) {
      const double offset = record.at("ts").get<double>() - slice.at("ts").get<double>();
      if (slice.at("tid") == record.at("tid") && offset >= 0 && offset <= slice.at("dur")) {
        steps.push_back(slice.at("args").at("step"));
      }
    }
  }
  return steps;
}

TEST(ChromeTrace, HasAProcessForEachNodeAndAThreadForEachTask) {
  std::map<std::pair<int, int>, std::string> names;
  for (const Json& record : records(lost_write(), "M")) {
    names[{record.at("pid"), record.value("tid", 0)}] = record.at("args").at("name");
  }
  std::vector<std::string> places;
  for (const Json& slice : records(lost_write(), "X")) {
    places.push_back(names.at({slice.at("pid"), 0}) + ' ' +
                     names.at({slice.at("pid"), slice.at("tid")}));
  }
  EXPECT_THAT(places, ElementsAre("test main", "a reader", "b reader", "a reader", "a writer",
                                  "world world", "b reader", "world world", "test main"));
}

TEST(ChromeTrace, GivesAnEventItsTimeStepAndSource) {
  const Json slice = records(lost_write(), "X").at(1);
  EXPECT_EQ(slice.at("name"), "recv Socket#2");
  EXPECT_EQ(slice.at("ts"), 20);
  EXPECT_EQ(slice.at("args"), Json({{"step", 20}, {"site", "store.h:12"}}));
}

TEST(ChromeTrace, FlowsJoinCausesToEffectsEvenWithinOneInstant) {
  TracedRun run = lost_write();
  for (TracedEvent& event : run.events) event.time = {};
  EXPECT_THAT(steps_under(run, "s"), ElementsAre(10, 40, 70));
  EXPECT_THAT(steps_under(run, "f"), ElementsAre(20, 50, 90));
  EXPECT_EQ(records(run, "s").at(1).at("id"), records(run, "f").at(1).at("id"));
  EXPECT_NE(records(run, "s").at(1).at("id"), records(run, "s").at(0).at("id"));
}

TEST(ChromeTrace, IgnoresACauseThatIsNotEarlier) {
  TracedRun run = lost_write();
  run.events[1].cause = 1;
  run.events[4].cause = 1000;
  EXPECT_THAT(steps_under(run, "f"), ElementsAre(90));
}

TEST(ChromeTrace, MarksFaultsAndTheFailure) {
  const std::vector<Json> marks = records(lost_write(), "i");
  ASSERT_EQ(marks.size(), 3);
  EXPECT_EQ(marks[0].at("name"), "a loses power");
  EXPECT_EQ(marks[2].at("args").at("message"), "the write was lost");
}

TEST(ChromeTrace, IsValidWhateverTheRunHolds) {
  const std::vector<Json> slices = records(hostile_run(), "X");
  ASSERT_EQ(slices.size(), hostile_texts().size());
  EXPECT_EQ(slices[0].at("name"), hostile_texts()[0].raw);
  EXPECT_EQ(slices[1].at("name"), "bad\uFFFD\uFFFD");
  EXPECT_EQ(Json::parse(chrome_trace({})).at("traceEvents"), Json::array());
}

}  // namespace
}  // namespace weft::props
