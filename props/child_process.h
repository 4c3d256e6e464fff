// Running code in a forked child, whatever it may do to itself.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace weft::props {

// Zeroed memory that children share with their parent. Only what is touched is resident.
class SharedMemory {
 public:
  explicit SharedMemory(std::size_t size);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  template <class T>
  std::span<T> as() const {
    return {static_cast<T*>(start_), size_ / sizeof(T)};
  }

 private:
  void* start_;
  std::size_t size_;
};

struct ChildEnd {
  std::string how;  // Such as "was killed by SIGSEGV".
  bool hung = false;
  std::string output;  // The end of its standard output and error.
};

// Calls `job` in a child, and waits. The child hangs, and is killed, if `progress` (which reads
// shared memory) stands still for `patience` of the child's CPU time, or for much longer asleep.
ChildEnd run_in_child(const std::function<void()>& job,
                      const std::function<std::uint64_t()>& progress,
                      std::chrono::milliseconds patience);

// A child that calls `job` while the parent goes on. Destroying it kills it.
class BackgroundChild {
 public:
  explicit BackgroundChild(const std::function<void()>& job);
  BackgroundChild(const BackgroundChild&) = delete;
  BackgroundChild& operator=(const BackgroundChild&) = delete;
  ~BackgroundChild();

  bool has_ended();

 private:
  pid_t id_;
};

// For the child.
[[noreturn]] void exit_child();
void discard_output();

// Of the calling process.
std::size_t peak_resident_bytes();

}  // namespace weft::props
