#include "weft/runtime/platform/log.h"

#include <array>
#include <cctype>
#include <cstdio>
#include <iomanip>
#include <memory>
#include <mutex>

#include "weft/runtime/platform/director.h"
#include "weft/runtime/platform/node_local.h"
#include "weft/runtime/platform/thread_state.h"

namespace weft {
namespace {

using namespace detail;

struct Logger {
  std::recursive_mutex mutex;
  std::shared_ptr<LogSink> sink;  // Shared, since a sink may replace itself.
  bool is_in_sink = false;
};

// The node's logger. While one lives, the simulator neither switches nor counts.
class LoggerUse {
 public:
  LoggerUse() {
    if (is_observed()) hooks.observer->begin_aside();
    // Never destroyed, since the destructors of globals may log.
    static auto& loggers = *new NodeLocal<Logger>;
    logger_ = &*loggers;
    logger_->mutex.lock();
  }
  LoggerUse(const LoggerUse&) = delete;
  LoggerUse& operator=(const LoggerUse&) = delete;
  ~LoggerUse() {
    logger_->mutex.unlock();
    if (is_observed()) hooks.observer->end_aside();
  }

  Logger* operator->() const { return logger_; }

 private:
  Logger* logger_;
};

void print(const LogLine& line) {
  if (line.level != LogLevel::debug) std::fputs((line.to_string() + '\n').c_str(), stderr);
}

// So that no text can pass for another line, or steer a terminal.
void write_as_text(std::ostream& out, std::string_view text) {
  for (const char c : text) {
    if (c == '\n') {
      out << "\n    ";
    } else {
      out << (std::iscntrl(static_cast<unsigned char>(c)) != 0 ? ' ' : c);
    }
  }
}

}  // namespace

std::string LogLine::to_string() const {
  using namespace std::chrono;
  constexpr std::array kLevels = {"debug", "info", "warning", "error"};
  const std::time_t whole = system_clock::to_time_t(time);
  std::ostringstream out;
  if (node.empty()) {
    std::tm calendar{};
    out << std::put_time(gmtime_r(&whole, &calendar), "%FT%T");
  } else {
    out << whole;
  }
  out << '.' << std::setfill('0') << std::setw(6)
      << duration_cast<microseconds>(time.time_since_epoch() % 1s).count()
      << (node.empty() ? "Z" : "s " + node) << ' ' << kLevels.at(static_cast<std::size_t>(level));
  write_as_text(out, (task.empty() ? "" : ' ' + task) + ": " + text);
  if (site.line() != 0) out << "  (" << describe(site) << ')';
  return std::move(out).str();
}

void set_log_sink(LogSink sink) {
  auto shared = sink ? std::make_shared<LogSink>(std::move(sink)) : nullptr;
  LoggerUse()->sink.swap(shared);
}

void detail::write_log(LogOrigin origin, std::string text) {
  ThreadState& thread = this_thread();
  LogLine line{.level = origin.level, .text = std::move(text), .site = origin.site};
  if (thread.crew != nullptr) line.task = thread.crew->label_task(thread).text();
  const LoggerUse logger;
  const std::shared_ptr<LogSink> sink = logger->is_in_sink ? nullptr : logger->sink;
  if (!is_observed()) {
    line.time = std::chrono::system_clock::now();
  } else {
    // Only what the program cannot read may have the trace's names.
    hooks.observer->stamp(line, sink == nullptr);
  }
  if (sink == nullptr) return print(line);

  const NoBlocking no_blocking(thread);
  logger->is_in_sink = true;
  try {
    (*sink)(line);
  } catch (...) {
    print(line);
    log({LogLevel::error, Site()}, "the log sink threw: ", describe_current_exception());
  }
  logger->is_in_sink = false;
}

}  // namespace weft
