#include "weft/runtime/uring/thread.h"

#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/spin.h"
#include "weft/runtime/uring/cpus.h"

namespace weft::uring {
namespace {

constinit thread_local sem_t* own_resumes = nullptr;
constinit thread_local bool was_resumed_soon = false;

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
  // About what it costs to be woken. It spins only if that would have done last time.
  constexpr Clock::duration kLongestSpin = std::chrono::microseconds(40);
  const Clock::time_point end = Clock::now() + kLongestSpin;
  for (detail::SpinWait wait; was_resumed_soon && Clock::now() < end; wait.pause()) {
    if (sem_trywait(own_resumes) == 0) return;
  }
  while (sem_wait(own_resumes) != 0) {  // A signal has come.
  }
  was_resumed_soon = Clock::now() < end + kLongestSpin;
}

}  // namespace weft::uring
