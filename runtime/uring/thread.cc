#include "weft/runtime/uring/thread.h"

#include "weft/runtime/uring/cpus.h"

namespace weft::uring {
namespace {

constinit thread_local sem_t* own_resumes = nullptr;

}  // namespace

Thread::Thread(void (*body)(void*), void* argument) {
  sem_init(&resumes_, 0, 0);
  thread_ = std::thread([body, argument, resumes = &resumes_, cpus = CorePin::cpus_before()] {
    if (cpus) sched_setaffinity(0, sizeof *cpus, &*cpus);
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
