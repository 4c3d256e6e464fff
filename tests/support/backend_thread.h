#pragma once

#include <functional>

#include "weft/runtime/platform/backend.h"

namespace weft {

// A thread outside any pool, real or simulated as the linked backend is. Destroying it joins it.
class BackendThread {
 public:
  explicit BackendThread(std::function<void()> body) : body_(std::move(body)) {
    const auto run = [](void* self) { static_cast<BackendThread*>(self)->body_(); };
    id_ = detail::backend().start_thread(run, this).value();
  }
  BackendThread(const BackendThread&) = delete;
  BackendThread& operator=(const BackendThread&) = delete;
  ~BackendThread() { detail::backend().join_thread(id_); }

 private:
  std::function<void()> body_;
  detail::Backend::ThreadId id_;
};

}  // namespace weft
