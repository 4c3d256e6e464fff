#include <string>

#include <gtest/gtest.h>

#include "weft/props/timeline/timeline.h"
#include "weft/tests/timeline/browser.h"
#include "weft/tests/timeline/runs.h"

namespace weft::props {
namespace {

using Json = nlohmann::json;

class Page : public testing::Test {
 protected:
  void SetUp() override {
    if (!find_browser()) GTEST_SKIP() << "It needs Debian's package chromium-headless-shell.";
  }

  static Json look(const TracedRun& run, const std::string& script,
                   const std::string& fragment = "") {
    return evaluate_in_page(timeline_page(run, "Store.Keeps"), script, fragment);
  }
};

TEST_F(Page, ShowsTheFailureAndWhatLedToIt) {
  EXPECT_EQ(look(lost_write(), R"(
    return [document.title, ...texts('#failure, #output'), texts('.row.selected > *')];)"),
            Json::parse(R"(["Store.Keeps", "store_test.cc:31: the write was lost", "stored 7",
                            ["90", "0.000090s", "main", "recv Socket#1", "store_test.cc:30"]])"));
}

TEST_F(Page, DrawsLanesByNodeWithArrowsAndFaults) {
  EXPECT_EQ(look(lost_write(), R"(
    const middle = (box) => box.left + box.width / 2;
    const laneUnder = (x) => all('.lane-name').findIndex((name) =>
      name.getBoundingClientRect().right > x);
    const lanesOf = (selector) => all(selector).map((shape) =>
      laneUnder(middle(shape.getBoundingClientRect())));
    return {nodes: texts('.node-name'), lanes: texts('.lane-name'), marks: lanesOf('.mark'),
            heads: lanesOf('.arrow .head'), faults: lanesOf('.mark.fault'),
            departures: lanesOf('.mark.departs')};)"),
            Json::parse(R"({"nodes": ["world", "test", "a", "b"],
                            "lanes": ["world", "main", "reader", "writer", "reader"],
                            "marks": [1, 2, 4, 3, 0, 4, 0, 1], "heads": [2, 3, 1],
                            "faults": [0, 0], "departures": [4]})"));
}

TEST_F(Page, JumpsToFaultsAndDepartures) {
  EXPECT_EQ(look(lost_write(), R"(
    return ['f', 'f', 'F', 'd', 'ArrowUp', 'Home', 'End'].map((key) => {
      press(key);
      return selectedStep();
    });)"),
            Json({60, 80, 60, 70, 60, 10, 90}));
}

TEST_F(Page, FollowsArrowsEvenToHiddenCauses) {
  EXPECT_EQ(look(lost_write(), R"(
    const seen = [count('.row.internal')];
    for (const target of ['#to-cause', '#to-effect', '.arrow:nth-of-type(2) .grip']) {
      click(target);
      seen.push(selectedStep());
    }
    return [...seen, count('.row.internal')];)"),
            Json({0, 70, 90, 40, 1}));
}

TEST_F(Page, SearchesAndFilters) {
  EXPECT_EQ(look(lost_write(), R"(
    type('RECV store.h');
    click('#next-match');
    const found = [one('#matches').textContent, selectedStep(), count('.row.cells')];
    click('#only-matches');
    return [...found, texts('.row > :first-child')];)"),
            Json::parse(R"(["2 matches", 20, 8, ["20", "70"]])"));
}

TEST_F(Page, OpensAtTheStepInItsAddress) {
  EXPECT_EQ(look(lost_write(), "return selectedStep();", "#step=30"), 30);
}

TEST_F(Page, ShowsARunWithNoEventsAndNoFailure) {
  EXPECT_EQ(look({}, "return [texts('.row'), one('#failure').hidden];"),
            Json::parse(R"([["The run ended."], true])"));
}

TEST_F(Page, KeepsHostileTextAsText) {
  const std::string title = "</title></script><script>window.ran=1</script>";
  const Json seen = evaluate_in_page(timeline_page(hostile_run(), title), R"(
    return {ran: 'ran' in window, injected: count('img, svg:not(#graph)'), title: document.title,
            places: [texts('.node-name'), texts('.lane-name'),
                     ...[3, 4, 5].map((n) => texts(`.row > :nth-child(${n})`)),
                     ...texts('#failure, #output').map((text) => text.split('\n'))]};)");
  Json shown;
  for (const HostileText& text : hostile_texts()) shown.push_back(text.shown);
  EXPECT_EQ(seen.at("ran"), false);
  EXPECT_EQ(seen.at("injected"), 0);
  EXPECT_EQ(seen.at("title"), title);
  EXPECT_EQ(seen.at("places"), Json(Json::array_t(7, shown)));
}

TEST_F(Page, FitsVeryLongNames) {
  const std::string name(100'000, 'w');
  TracedRun run{.failure = Failure{.message = name}};
  add_event(run, name, name, name, name);
  EXPECT_EQ(look(run, R"(
    return [one('html').scrollWidth <= innerWidth, one('html').scrollHeight <= innerHeight,
            isInside('.mark', '#scroller'), one('.row').textContent.length < 1000,
            one('#selection').textContent.includes('w'.repeat(100000))];)"),
            Json({true, true, true, true, true}));
}

TEST_F(Page, DrawsOnlyWhatIsInViewOfALongRun) {
  const Json seen = look(long_run(100'000), R"(
    const opening = [selectedStep(), isInside('.row.failed', '#scroller'),
                     isInside('.mark.selected', '#scroller')];
    const views = [0, 0.5, 1].map((fraction) => {
      scrollToFraction(fraction);
      return {elements: count('*'), step: Number(one('.row').firstChild.textContent)};
    });
    press('f');
    return {opening, views, fault: [selectedStep(), isInside('.mark.fault', '#scroller')]};)");
  EXPECT_EQ(seen.at("opening"), Json({1'000'000, true, true}));
  EXPECT_EQ(seen.at("fault"), Json({50'010, true}));
  for (int i = 0; i < 3; ++i) {
    const Json& view = seen.at("views").at(i);
    EXPECT_LT(view.at("elements"), 1000);
    EXPECT_NEAR(view.at("step").get<double>(), i * 500'000, 500);
  }
}

}  // namespace
}  // namespace weft::props
