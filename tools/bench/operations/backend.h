// The same benchmarks link against either backend.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>

#include "weft/runtime/fiber.h"

namespace bench {

// Calls `program` as a main thread.
void run_program(const std::function<void()>& program);

inline void run_fiber(const std::function<void()>& main, unsigned workers = 1) {
  // A benchmark that never blocks is one long slice.
  const weft::RuntimeOptions options{.workers = workers, .longest_slice = std::chrono::hours(1)};
  run_program([&] { weft::Runtime(options).run(main).value(); });
}

}  // namespace bench

// NOLINTBEGIN(bugprone-macro-parentheses): `options` is no expression.
#define BENCHMARK_IN(run, name, options)      \
  void name##Body(benchmark::State& state);   \
  void name(benchmark::State& state) {        \
    ::bench::run([&] { name##Body(state); }); \
  }                                           \
  BENCHMARK(name)->UseRealTime() options;     \
  void name##Body(benchmark::State& state)

// NOLINTEND(bugprone-macro-parentheses)

// What follows the name, such as ->Arg(8), is for Google Benchmark.
#define PROGRAM_BENCHMARK(name, ...) BENCHMARK_IN(run_program, name, __VA_ARGS__)
#define FIBER_BENCHMARK(name, ...) BENCHMARK_IN(run_fiber, name, __VA_ARGS__)

// Times an expression. A Result must be a success.
#define REPEAT(...) \
  for ([[maybe_unused]] const auto iteration : state) ::bench::keep([&] { return __VA_ARGS__; })

namespace bench {

template <class Call>
[[gnu::always_inline]] inline void keep(Call call) {
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
  } else {
    const auto result = call();
    if constexpr (requires { result.error(); }) result.value();
    benchmark::DoNotOptimize(&result);
  }
}

}  // namespace bench
