// Tests that must hold on both backends. Linking decides how these functions run them.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>

#include "weft/runtime/fiber.h"
#include "weft/tests/support/backend_thread.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/tracked.h"

namespace weft::conformance {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

using Body = std::function<void()>;

// Runs `program` as a main thread, many times, each in a fresh working directory. A heavy one runs
// only a few.
enum class Weight : bool { light, heavy };
void run_program(const Body& program, Weight weight = Weight::light);

// `program` must trap, or report an unhandled failure, with `words`.
void expect_trap(const std::string& words, const Body& program);
void expect_report(const std::string& words, const Body& program);

// To the program's own process.
void raise_signal(int number);

// Calls both at once, the second on a thread outside any pool.
inline void run_beside(const Body& here, const Body& outside) {
  const BackendThread thread(outside);
  here();
}

// A program that runs `body` on a fiber, until nothing is left to do.
inline Body on_fiber(unsigned workers, Body body) {
  return [workers, body = std::move(body)] {
    Runtime runtime({.workers = workers});
    EXPECT_EQ(problem_of(runtime.run(body)), "");
  };
}

// Lets all else that is ready run, on one worker.
inline void let_others_run() {
  for (int i = 0; i < 10; ++i) yield();
}

// Returns once the named fiber is parked, on any number of workers.
inline void await_parking_of(std::string_view name) {
  const auto is_it = [name](const TaskInfo& task) {
    return task.name == name && task.state == TaskInfo::State::waiting;
  };
  while (std::ranges::none_of(list_tasks(), is_it)) yield();
}

}  // namespace weft::conformance

#define CONFORMANCE_TEST_AS(suite, name, ...)     \
  void suite##name();                             \
  TEST(suite, name) { run_program(__VA_ARGS__); } \
  void suite##name()

#define PROGRAM_TEST(suite, name) CONFORMANCE_TEST_AS(suite, name, suite##name)
#define FIBER_TEST(suite, name, workers) \
  CONFORMANCE_TEST_AS(suite, name, on_fiber(workers, suite##name))
#define HEAVY_PROGRAM_TEST(suite, name) CONFORMANCE_TEST_AS(suite, name, suite##name, Weight::heavy)
#define HEAVY_FIBER_TEST(suite, name, workers) \
  CONFORMANCE_TEST_AS(suite, name, on_fiber(workers, suite##name), Weight::heavy)
