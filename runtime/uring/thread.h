#pragma once

#include <semaphore.h>

#include <functional>
#include <thread>

namespace weft::uring {

// It does not inherit the caller's pin to a core.
std::thread start_thread(std::function<void()> body);

// A thread that can pause. It may run on any CPU that its maker could before it was pinned.
class Thread {
 public:
  // Throws std::system_error.
  Thread(void (*body)(void*), void* argument);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  // Joins it, unless it has been detached.
  ~Thread();

  // It must not pause again.
  void detach() { thread_.detach(); }

  static void pause();
  void resume() { sem_post(&resumes_); }

 private:
  sem_t resumes_{};
  std::thread thread_;
};

}  // namespace weft::uring
