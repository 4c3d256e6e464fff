#include "weft/runtime/uring/thread.h"

#include "weft/runtime/uring/cpus.h"

namespace weft::uring {
namespace {

constinit thread_local sem_t* own_resumes = nullptr;

}  // namespace

std::thread start_thread(std::function<void()> body) {
  return std::thread([body = std::move(body), cpus = CorePin::cpus_before()] {
    if (cpus) sched_setaffinity(0, sizeof *cpus, &*cpus);
    body();
  });
}

Thread::Thread(void (*body)(void*), void* argument) {
  sem_init(&resumes_, 0, 0);
  thread_ = start_thread([body, argument, resumes = &resumes_] {
    own_resumes = resumes;
    body(argument);
  });
}

Thread::~Thread() {
  if (thread_.joinable()) thread_.join();
  sem_destroy(&resumes_);
}

void Thread::pause() {
  while (sem_wait(own_resumes) != 0) {  // A signal has come.
  }
}

}  // namespace weft::uring
