#pragma once

#include <expected>

#include "weft/runtime/fiber/fiber.h"
#include "weft/runtime/supervision/spec.h"

namespace weft {

// The root of a running supervision tree. Move-only. Destroying it stops the tree and waits for
// that, so the children may refer to whatever outlives it. Only a fiber can wait: anyone else just
// begins the stop.
//
// A drain stops the tree too. If the root gives up, the run ends with Error::escalated and the
// cause. A tree that only waits for its children is no deadlock.
class [[nodiscard]] Supervisor {
 public:
  Supervisor() = default;
  explicit Supervisor(Fiber<> root) : root_(std::move(root)) {}
  Supervisor(Supervisor&& other) noexcept = default;
  Supervisor& operator=(Supervisor other) noexcept {
    std::swap(root_, other.root_);
    return *this;
  }
  ~Supervisor() { stop(); }

  // Waits until the tree has ended. Fails with Error::cancelled or Error::timed_out.
  [[nodiscard]] Result<> join(Deadline deadline = {}, Site site = Site::current()) const;

  // Stops the children, the last first, and waits for them even if the caller is cancelled.
  void stop(Site site = Site::current()) const;

 private:
  Fiber<> root_;
};

// From a fiber: starts a tree, and returns once every child has started. Fails with
// Error::bad_setting, Error::name_taken or Error::init_failed and a message that names the field or
// the child, or with Error::cancelled; then nothing is left running.
[[nodiscard]] std::expected<Supervisor, Problem> supervise(const SupervisorSpec& spec,
                                                           Site site = Site::current());

}  // namespace weft
