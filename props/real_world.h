#pragma once

#include <cstdint>

namespace weft {

// While one lives, real files, sockets, threads and sleeps are allowed, and the clocks and the
// entropy of the C and C++ libraries are real. Weft's own calls stay simulated.
//
// Made inside a run, it exempts only the task that made it, also across schedule points. Made
// outside, it exempts every task of the runs that start while it lives.
//
// A real thread is always exempt, and must not call Weft.
class RealWorld {
 public:
  [[nodiscard]] RealWorld();
  RealWorld(const RealWorld&) = delete;
  RealWorld& operator=(const RealWorld&) = delete;
  ~RealWorld();

 private:
  enum class Reach : std::uint8_t { nothing, one_task, whole_runs };

  Reach reach_ = Reach::nothing;
  void* task_ = nullptr;
};

}  // namespace weft
