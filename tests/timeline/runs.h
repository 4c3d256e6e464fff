// Made-up runs to draw.
#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "weft/props/run.h"

namespace weft::props {

// Its step is ten times its number, so that a test cannot take one for the other.
inline TracedEvent& add_event(TracedRun& run, std::string node, std::string actor, std::string what,
                              std::string site = "") {
  run.steps += 10;
  return run.events.emplace_back(
      TracedEvent{.step = run.steps,
                  .time = Clock::time_point(std::chrono::microseconds(run.steps)),
                  .actor = std::move(actor),
                  .what = std::move(what),
                  .site = std::move(site),
                  .node = std::move(node)});
}

inline TracedRun lost_write() {
  TracedRun run{.failure = Failure{.message = "the write was lost", .site = "store_test.cc:31"},
                .output = "stored 7\n"};
  add_event(run, "test", "main", "send Socket#1", "store_test.cc:20");
  add_event(run, "a", "a/reader", "recv Socket#2", "store.h:12").cause = 0;
  add_event(run, "b", "b/reader", "accept Socket#3", "store.h:9");
  add_event(run, "a", "a/reader", "exchange").is_internal = true;
  add_event(run, "a", "a/writer", "write File#1", "store.h:40").cause = 3;
  add_event(run, "", "world", "a loses power").is_fault = true;
  add_event(run, "b", "b/reader", "recv Socket#4", "store.h:12").departs = true;
  add_event(run, "", "world", "a restarts").is_fault = true;
  add_event(run, "test", "main", "recv Socket#1", "store_test.cc:30").cause = 6;
  return run;
}

// Ten nodes with 50 tasks each. The first event wakes half of the others.
inline TracedRun long_run(std::size_t events) {
  TracedRun run{.failure = Failure{.message = "too late"}};
  for (std::size_t i = 0; i < events; ++i) {
    const std::string node = "n" + std::to_string(i / 50 % 10);
    TracedEvent& event = add_event(run, node, node + "/worker#" + std::to_string(i % 50),
                                   "send Channel#" + std::to_string(i), "worker.h:7");
    if (i > 0) event.cause = i % 2 == 0 ? 0 : i - 1;
    event.is_fault = i % 9973 == 5000;
  }
  return run;
}

struct HostileText {
  std::string raw;
  std::string shown;
};

inline std::vector<HostileText> hostile_texts() {
  std::vector<HostileText> texts = {
      {std::string("nul\0bell\a\x1b[0m\r.", 15), R"(nul\x00bell\x07\x1b[0m\x0d.)"},
      {"bad\xff\xc3", "bad\uFFFD\uFFFD"},
      // NOLINTNEXTLINE(misc-misleading-bidirectional): the page must not be misled by it.
      {"flip\xe2\x80\xae line\u2028.", R"(flip\u202e line\u2028.)"}};
  for (const char* text :
       {"</script><script>window.ran=1</script>", "</ScRiPt ><img src=x onerror=window.ran=1>",
        "<!--<script>", "</title></style><svg onload=window.ran=1>", R"("'`\ &lt; ${window.ran=1})",
        "{run} {} {{ $&", "__proto__", "naïve 名前"}) {
    texts.push_back({text, text});
  }
  return texts;
}

// Each text is a node, a task, an event and a source line, and is in the failure and the output.
inline TracedRun hostile_run() {
  TracedRun run{.failure = Failure{}};
  for (const HostileText& text : hostile_texts()) {
    add_event(run, text.raw, text.raw, text.raw, text.raw);
    run.output += text.raw + '\n';
  }
  run.failure->message = run.output;
  return run;
}

}  // namespace weft::props
