#include "weft/runtime/platform/thread_state.h"

#include <cxxabi.h>
#include <pthread.h>

extern "C" {
[[gnu::used,
  gnu::tls_model(
      "initial-exec")]] constinit thread_local weft::detail::ThreadState* weft_this_thread =
    nullptr;
}

namespace weft::detail {
namespace {

struct OsThread : Recyclable {
  Gate gate;
  ThreadState state;
  ThreadCaches caches;
};

constinit Depot retired_threads;

void detach_thread(void* key_value) {
  auto& thread = *static_cast<OsThread*>(key_value);
  weft_this_thread = nullptr;
  thread.caches.flush();
  thread.gate.go_away();
  thread.next_free = nullptr;
  retired_threads.put({&thread, 1});
}

}  // namespace

ThreadState& attach_thread() {
  // A key's destructor runs after those of thread_locals, which may still use the runtime.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, detach_thread);
    return made;
  }();
  auto* thread = static_cast<OsThread*>(retired_threads.take().first);
  if (thread == nullptr) thread = new OsThread;
  pthread_setspecific(key, thread);
  thread->state = {.gate = &thread->gate,
                   .exceptions = reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals()),
                   .caches = &thread->caches};
  thread->gate.come_back();
  set_this_thread(thread->state);
  return thread->state;
}

// Never inlined, for the reason that attached_thread() gives.
[[gnu::noinline]] void set_this_thread(ThreadState& state) { weft_this_thread = &state; }

}  // namespace weft::detail
