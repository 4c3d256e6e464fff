#include "weft/props/report.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "weft/runtime/platform/sanitizers.h"

namespace weft::props {
namespace {

constexpr std::size_t kLongestArgument = 1000;

// So that a replay is built as this binary was.
constexpr const char* kBuildFlags =
#ifdef WEFT_ASAN
    " --config=asan";
#elifdef WEFT_TSAN
    " --config=tsan";
#elifdef NDEBUG
    " -c opt";
#else
    "";
#endif

bool is_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

// The last word of each declaration.
std::vector<std::string> parameter_names(const std::string& parameters) {
  std::vector<std::string> names;
  std::string word;
  bool in_word = false;
  int depth = 0;
  for (const char c : parameters) {
    if (depth == 1 && (c == ',' || c == ')')) names.push_back(std::exchange(word, {}));
    if (depth == 1 && is_word(c)) word = (in_word ? word : "") + c;
    in_word = is_word(c);
    depth += static_cast<int>(c == '(' || c == '<') - static_cast<int>(c == ')' || c == '>');
  }
  return names;
}

std::string describe_arguments(const std::string& parameters,
                               const std::vector<std::string>& arguments) {
  const std::vector<std::string> names = parameter_names(parameters);
  std::string text;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    text +=
        fmt::format("  {} = {}{}\n",
                    names.size() == arguments.size() ? names[i] : fmt::format("argument {}", i + 1),
                    arguments[i].substr(0, kLongestArgument),
                    arguments[i].size() > kLongestArgument ? "..." : "");
  }
  return text;
}

// Starting, ending and waiting seldom explain a failure. What tasks tell each other does, and where
// there are faults, that is what nodes send and write, and not what they wait for.
bool is_plumbing(const TracedEvent& event, bool has_faults) {
  const std::string_view what = event.what;
  if (event.departs) return false;
  if (what == "end" || what == "sleep" || what.starts_with("spawn") || what.starts_with("join"))
    return true;
  return has_faults ? what.contains("lock Mutex#") || what.contains("Event#") ||
                          what.starts_with("load") || what.starts_with("look up") ||
                          what.starts_with("recv Channel#") ||
                          (what.contains("Socket#") && !what.starts_with("send"))
                    : what.contains("Socket#");
}

// Those nearest to the end, a departure or a fault, in order.
std::vector<std::size_t> events_that_matter(const std::vector<const TracedEvent*>& events,
                                            std::size_t most) {
  constexpr std::size_t kPlumbingPenalty = 8;
  const bool has_faults = std::ranges::any_of(events, &TracedEvent::is_fault);
  std::vector<std::pair<std::size_t, std::size_t>> by_distance(events.size());
  std::size_t distance = 0;
  for (std::size_t i = events.size(); i-- > 0; ++distance) {
    if (events[i]->departs || events[i]->is_fault) distance = 0;
    by_distance[i] = {distance, events.size() - i};
  }
  distance = events.size();
  for (std::size_t i = 0; i < events.size(); ++i, ++distance) {
    if (events[i]->departs || events[i]->is_fault) distance = 0;
    by_distance[i].first = std::min(by_distance[i].first, distance);
    if (is_plumbing(*events[i], has_faults)) {
      by_distance[i].first = kPlumbingPenalty * (by_distance[i].first + 1);
    }
  }
  const auto end = by_distance.begin() + static_cast<std::ptrdiff_t>(std::min(events.size(), most));
  std::ranges::partial_sort(by_distance, end);
  std::vector<std::size_t> chosen;
  for (auto entry = by_distance.begin(); entry != end; ++entry) {
    chosen.push_back(events.size() - entry->second);
  }
  std::ranges::sort(chosen);
  // To say that one event is left out takes as much room as to show it.
  std::vector<std::size_t> shown;
  for (const std::size_t index : chosen) {
    if (index == (shown.empty() ? 1 : shown.back() + 2)) shown.push_back(index - 1);
    shown.push_back(index);
  }
  return shown;
}

// A name or a value must not break the table.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return text;
}

std::string describe_events(const std::vector<TracedEvent>& all, std::size_t most) {
  std::vector<const TracedEvent*> events;
  for (const TracedEvent& event : all) {
    if (!event.is_internal || event.departs) events.push_back(&event);
  }
  const std::vector<std::size_t> chosen = events_that_matter(events, most);
  std::size_t actor_width = 0;
  std::size_t what_width = 0;
  for (const std::size_t index : chosen) {
    actor_width = std::max(actor_width, events[index]->actor.size());
    what_width = std::max(what_width, events[index]->what.size());
  }
  std::string text;
  std::size_t next = 0;
  for (const std::size_t index : chosen) {
    if (index != next) text += fmt::format("    ({} more)\n", index - next);
    next = index + 1;
    const TracedEvent& event = *events[index];
    text += fmt::format("  {} {:.6f}s  {:{}}  {:{}}  {}", event.departs ? '>' : ' ',
                        std::chrono::duration<double>(event.time.time_since_epoch()).count(),
                        on_one_line(event.actor), actor_width, on_one_line(event.what), what_width,
                        event.site);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  if (next != events.size()) text += fmt::format("    ({} more)\n", events.size() - next);
  return text;
}

std::string quote(const std::string& word) {
  if (std::ranges::all_of(
          word, [](char c) { return is_word(c) || std::string_view("/.:=@+-").contains(c); })) {
    return word;
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace

std::string describe_run(const TracedRun& run, const std::string& parameters,
                         const std::vector<std::string>& arguments, std::size_t most_events) {
  std::string text;
  const auto add = [&](std::string part) {
    part.erase(part.find_last_not_of('\n') + 1);
    if (!part.empty()) text += part + "\n\n";
  };
  if (run.failure) {
    add((run.failure->site.empty() ? "" : run.failure->site + ": ") + run.failure->message);
  }
  add(describe_arguments(parameters, arguments));
  add(describe_events(run.events, most_events));
  if (!run.output.empty()) add("The run printed:\n" + run.output);
  return text;
}

std::string describe_schedule(const Schedule& schedule) {
  // Faults first, then preemptions, and then the other choices of each stream.
  constexpr std::array<std::string_view, sim::kStreams> kNouns = {"reordering",
                                                                  "worker choice",
                                                                  "early timer",
                                                                  "network hiccup",
                                                                  "select choice",
                                                                  "slow disk operation",
                                                                  "node switch",
                                                                  "buggify point",
                                                                  "coin toss",
                                                                  "",
                                                                  "",
                                                                  "stale load"};
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> counts;
  for (const sim::Departure& departure : schedule) {
    const auto stream = static_cast<std::size_t>(departure.key.stream);
    if (departure.key.stream == sim::Stream::fault) {
      ++counts[{0, sim::name_of(static_cast<Fault>(departure.value - 1))}];
    } else if (departure.is_preemption) {
      ++counts[{1, "preemption"}];
    } else if (departure.key.stream != sim::Stream::model) {
      ++counts[{2 + stream, kNouns.at(stream)}];
    }
  }
  if (counts.empty()) return "the default schedule";
  std::vector<std::string> parts;
  for (const auto& [kind, count] : counts) {
    const std::string_view noun = kind.second;
    const char* ending = noun.ends_with('s') || noun.ends_with('h') ? "es" : "s";
    parts.push_back(fmt::format("{} {}{}", count, noun, count == 1 ? "" : ending));
  }
  return fmt::format("{} (>)", fmt::join(parts, ", "));
}

std::string replay_command(const TestAddress& address, const std::string& token) {
  if (address.target.empty()) {
    return fmt::format("WEFT_REPLAY={} {} {}", token, quote(address.program),
                       quote("--gtest_filter=" + address.test));
  }
  return fmt::format("{} test{} {} {} --test_sharding_strategy=disabled --test_env=WEFT_REPLAY={}",
                     address.is_in_weft ? "tools/bazel" : "bazel", kBuildFlags,
                     quote(address.target), quote("--test_filter=" + address.test), token);
}

}  // namespace weft::props
