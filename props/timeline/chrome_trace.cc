#include <algorithm>
#include <chrono>
#include <utility>

#include <nlohmann/json.hpp>

#include "weft/props/timeline/lanes.h"
#include "weft/props/timeline/timeline.h"

namespace weft::props {
namespace {

using Json = nlohmann::json;
using std::chrono::nanoseconds;

// Events take no time, but a flow needs a slice of its own at each end. So those of one instant
// are set a little apart.
constexpr nanoseconds kSpacing{100};
constexpr nanoseconds kSlice{90};

double in_microseconds(nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

const char* category_of(const TracedEvent& event) {
  if (event.is_fault) return "fault";
  if (event.departs) return "departure";
  return event.is_internal ? "internal" : "event";
}

// Writes a record at a time: a long run as one JSON value would take ten times the memory.
class TraceWriter {
 public:
  explicit TraceWriter(const TracedRun& run) : run_(run), lanes_(assign_lanes(run.events)) {
    nanoseconds earliest{0};
    for (const TracedEvent& event : run.events) {
      starts_.push_back(std::max<nanoseconds>(earliest, event.time.time_since_epoch()));
      earliest = starts_.back() + kSpacing;
    }
    end_ = earliest;
  }

  std::string write() && {
    add_names();
    for (std::size_t i = 0; i < run_.events.size(); ++i) add_event(i);
    if (run_.failure) add_failure(*run_.failure);
    return R"({"displayTimeUnit":"ns","traceEvents":[)" + records_ + "\n]}\n";
  }

 private:
  // Viewers take the id 0 for the kernel's idle task.
  static std::size_t id_of(std::size_t index) { return index + 1; }

  void add(const Json& record) {
    records_ += records_.empty() ? "\n" : ",\n";
    records_ += record.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  void add_at(std::size_t event, Json record) {
    const std::size_t lane = lanes_.of_event[event];
    record["pid"] = id_of(lanes_.all[lane].node);
    record["tid"] = id_of(lane);
    record["ts"] = in_microseconds(starts_[event]);
    add(record);
  }

  void add_names() {
    for (std::size_t node = 0; node < lanes_.nodes.size(); ++node) {
      add({{"ph", "M"},
           {"name", "process_name"},
           {"pid", id_of(node)},
           {"args", {{"name", lanes_.nodes[node]}}}});
    }
    for (std::size_t lane = 0; lane < lanes_.all.size(); ++lane) {
      add({{"ph", "M"},
           {"name", "thread_name"},
           {"pid", id_of(lanes_.all[lane].node)},
           {"tid", id_of(lane)},
           {"args", {{"name", lanes_.all[lane].task}}}});
    }
  }

  void add_event(std::size_t index) {
    const TracedEvent& event = run_.events[index];
    add_at(index, {{"ph", "X"},
                   {"name", event.what},
                   {"cat", category_of(event)},
                   {"dur", in_microseconds(kSlice)},
                   {"args", {{"step", event.step}, {"site", event.site}}}});
    if (event.is_fault) {
      add_at(index, {{"ph", "i"}, {"s", "g"}, {"name", event.what}, {"cat", "fault"}});
    }
    if (const std::optional<std::size_t> cause = cause_of(run_.events, index)) {
      add_at(*cause, {{"ph", "s"}, {"id", index}, {"name", "cause"}, {"cat", "flow"}});
      add_at(index, {{"ph", "f"}, {"bp", "e"}, {"id", index}, {"name", "cause"}, {"cat", "flow"}});
    }
  }

  void add_failure(const Failure& failure) {
    add({{"ph", "i"},
         {"s", "g"},
         {"name", "failure"},
         {"cat", "failure"},
         {"pid", id_of(0)},
         {"tid", id_of(0)},
         {"ts", in_microseconds(end_)},
         {"args", {{"message", failure.message}, {"site", failure.site}}}});
  }

  const TracedRun& run_;
  Lanes lanes_;
  std::vector<nanoseconds> starts_;
  nanoseconds end_{};
  std::string records_;
};

}  // namespace

std::string chrome_trace(const TracedRun& run) { return TraceWriter(run).write(); }

}  // namespace weft::props
