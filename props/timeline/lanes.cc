#include "weft/props/timeline/lanes.h"

#include <map>
#include <string_view>
#include <utility>

namespace weft::props {
namespace {

std::string task_of(const TracedEvent& event) {
  const std::string prefix = event.node + '/';
  return event.actor.starts_with(prefix) ? event.actor.substr(prefix.size()) : event.actor;
}

}  // namespace

Lanes assign_lanes(const std::vector<TracedEvent>& events) {
  using Key = std::pair<std::string_view, std::string_view>;
  std::map<Key, std::size_t> lane_numbers;
  std::map<std::string_view, std::size_t> node_numbers = {{"", 0}};
  std::vector<std::vector<const TracedEvent*>> first_events_by_node(1);
  for (const TracedEvent& event : events) {
    if (!lane_numbers.try_emplace({event.node, event.actor}).second) continue;
    const auto [node, is_new] = node_numbers.try_emplace(event.node, node_numbers.size());
    if (is_new) first_events_by_node.emplace_back();
    first_events_by_node[node->second].push_back(&event);
  }

  Lanes lanes;
  for (const std::vector<const TracedEvent*>& first_events : first_events_by_node) {
    if (first_events.empty()) continue;
    for (const TracedEvent* event : first_events) {
      lane_numbers[{event->node, event->actor}] = lanes.all.size();
      lanes.all.push_back({lanes.nodes.size(), event->actor, task_of(*event)});
    }
    const std::string& name = first_events.front()->node;
    lanes.nodes.push_back(name.empty() ? "world" : name);
  }
  lanes.of_event.reserve(events.size());
  for (const TracedEvent& event : events) {
    lanes.of_event.push_back(lane_numbers.at({event.node, event.actor}));
  }
  return lanes;
}

std::optional<std::size_t> cause_of(const std::vector<TracedEvent>& events, std::size_t index) {
  const std::optional<std::size_t> cause = events[index].cause;
  return cause && *cause < index ? cause : std::nullopt;
}

}  // namespace weft::props
