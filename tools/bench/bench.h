// What the benchmark programs share. Each is run as `PROGRAM WORKLOAD THREADS N`, and prints
// `name workload threads value unit`.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>

namespace bench {

inline constexpr int kBatch = 1000;
inline constexpr int kRingSize = 1000;
inline constexpr int kRingCapacity = 64;
inline constexpr int kProducers = 100;
inline constexpr int kFaninCapacity = 1024;
inline constexpr int kSkynetWidth = 10;

struct Parameters {
  unsigned threads;
  long n;
};

struct Measurement {
  double value;
  const char* unit;
};

class Stopwatch {
 public:
  Measurement nanoseconds_each(long count) const {
    return {elapsed() / static_cast<double>(count), "ns"};
  }
  Measurement messages_a_second(long count) const {
    return {static_cast<double>(count) * 1e3 / elapsed(), "Mmsg/s"};
  }
  Measurement schedules_a_second(long count) const {
    return {static_cast<double>(count) * 1e6 / elapsed(), "ksched/s"};
  }
  Measurement milliseconds() const { return {elapsed() / 1e6, "ms"}; }

 private:
  double elapsed() const {
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start_)
        .count();
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class MemoryMeter {
 public:
  Measurement bytes_each(long count) const {
    return {(resident_bytes() - start_) / static_cast<double>(count), "B"};
  }

 private:
  static double resident_bytes();

  double start_ = resident_bytes();
};

[[noreturn]] void fail(const std::string& what);

inline void require(bool holds, const char* what) {
  if (!holds) [[unlikely]] {
    fail(what);
  }
}

// For Weft's results.
template <class Result>
inline void require(const Result& result) {
  require(result.has_value(), "a call failed");
}

// How many times `unit` goes into `n`, which must be a multiple of it.
long divide(long n, long unit);
void require_power_of_ten(long n);

// Scattered from one minute to two, so that no timer fires.
inline std::chrono::milliseconds distant_delay(long index) {
  return std::chrono::milliseconds(60'000 + index * 7919 % 60'000);
}

// Counts among the cores that the caller may use, round and round.
void pin_to_core(unsigned index);

using Workloads = std::map<std::string, std::function<Measurement(Parameters)>>;

int run(const char* name, const Workloads& workloads, int argc, char** argv) noexcept;

}  // namespace bench
