// Logging, from any thread. In the simulator it is no schedule point and takes no time, so adding
// a line does not change a run.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <sstream>
#include <string>

#include "weft/runtime/platform/site.h"

namespace weft {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

struct LogLine {
  // One line, with no newline at its end. The text's own lines are indented under it.
  std::string to_string() const;

  LogLevel level{};
  std::string text;
  std::string task;  // The fiber or isolate that wrote it, if any.
  std::string node;  // Empty outside the simulator.
  // In the simulator, each run starts at the epoch.
  std::chrono::system_clock::time_point time;
  Site site;
};

using LogSink = std::function<void(const LogLine&)>;

// Replaces this node's sink. The default, which an empty one restores, writes all but debug lines
// to standard error. A sink gets one line at a time, on the writer's thread, and must not block a
// fiber. Once this returns, the old sink is no longer called.
void set_log_sink(LogSink sink);

// A level, and the place of the call.
struct LogOrigin {
  LogOrigin(LogLevel its_level, Site its_site = Site::current())
      : level(its_level), site(its_site) {}

  LogLevel level;
  Site site;
};

namespace detail {
void write_log(LogOrigin origin, std::string text);
}

// The text is the parts, as operator<< prints them.
template <class... Parts>
void log(LogOrigin origin, const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  detail::write_log(origin, std::move(text).str());
}

}  // namespace weft
