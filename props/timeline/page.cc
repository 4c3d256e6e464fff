#include <chrono>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weft/props/timeline/assets.h"
#include "weft/props/timeline/lanes.h"
#include "weft/props/timeline/timeline.h"

namespace weft::props {
namespace {

using Json = nlohmann::json;

// An array for each field, and each text only once, keep a long run small and quick to parse.
Json columns_of(const std::vector<TracedEvent>& events, const Lanes& lanes) {
  Json::array_t texts;
  std::unordered_map<std::string_view, std::size_t> text_numbers;
  const auto number_of = [&](const std::string& text) {
    const auto [entry, is_new] = text_numbers.try_emplace(text, texts.size());
    if (is_new) texts.emplace_back(text);
    return entry->second;
  };
  const auto column = [&](const auto& field) {
    Json::array_t values;
    values.reserve(events.size());
    for (std::size_t i = 0; i < events.size(); ++i) values.emplace_back(field(i));
    return values;
  };
  const auto indices_where = [&](bool TracedEvent::* flag) {
    Json::array_t indices;
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (events[i].*flag) indices.emplace_back(i);
    }
    return indices;
  };

  Json columns;
  columns["lane"] = lanes.of_event;
  columns["step"] = column([&](std::size_t i) { return events[i].step; });
  columns["nanoseconds"] = column([&](std::size_t i) {
    return std::chrono::nanoseconds(events[i].time.time_since_epoch()).count();
  });
  columns["what"] = column([&](std::size_t i) { return number_of(events[i].what); });
  columns["site"] = column([&](std::size_t i) { return number_of(events[i].site); });
  columns["cause"] = column([&](std::size_t i) {
    const std::optional<std::size_t> cause = cause_of(events, i);
    return cause ? static_cast<std::int64_t>(*cause) : -1;
  });
  columns["faults"] = indices_where(&TracedEvent::is_fault);
  columns["departures"] = indices_where(&TracedEvent::departs);
  columns["internals"] = indices_where(&TracedEvent::is_internal);
  columns["texts"] = std::move(texts);
  return columns;
}

// Only a '<' can end a script element or change how it is parsed, and JSON has it only in strings.
std::string for_script_element(const Json& data) {
  std::string safe;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      safe += "\\u003c";
    } else {
      safe += c;
    }
  }
  return safe;
}

}  // namespace

std::string timeline_page(const TracedRun& run, const std::string& title) {
  const Lanes lanes = assign_lanes(run.events);
  Json data = {{"title", title},       {"steps", run.steps},     {"output", run.output},
               {"nodes", lanes.nodes}, {"lanes", Json::array()}, {"failure", nullptr}};
  for (const Lane& lane : lanes.all) {
    data["lanes"].push_back({{"node", lane.node}, {"actor", lane.actor}, {"task", lane.task}});
  }
  if (run.failure) {
    data["failure"] = {{"message", run.failure->message}, {"site", run.failure->site}};
  }
  data["events"] = columns_of(run.events, lanes);
  return fmt::format(fmt::runtime(assets::page_html), fmt::arg("style", assets::page_css),
                     fmt::arg("run", for_script_element(data)), fmt::arg("model", assets::model_js),
                     fmt::arg("drawing", assets::drawing_js),
                     fmt::arg("controls", assets::controls_js));
}

}  // namespace weft::props
