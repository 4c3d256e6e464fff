// A run may not start a real thread, nor put its only one to sleep.
#include "weft/props/outside/threads.h"

#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <threads.h>

#include "weft/props/outside/refusal.h"
#include "weft/props/outside/stand_in.h"

namespace weft::props::outside {
namespace {

constexpr Offence kThread{"a real thread was started", "use weft::spawn or weft::blocking"};
constexpr Offence kSleep{"a real sleep", "use weft::sleep"};
constexpr Offence kPoll{"a real poll", "use weft::sleep, or a fiber for each of Weft's sockets"};
constexpr Offence kWait{"a wait on a std::condition_variable", "use weft::ConditionVariable"};

constinit bool has_started_a_thread = false;

void admit_thread(const void* caller = __builtin_return_address(0)) {
  forbid(kThread, nullptr, caller);
  if (is_in_run()) has_started_a_thread = true;
}

}  // namespace

bool may_have_real_threads() { return has_started_a_thread; }

// clang-format off
WEFT_CHECKED(int, pthread_create,
             (pthread_t* thread, const pthread_attr_t* options, void* (*body)(void*), void* data),
             (thread, options, body, data), admit_thread())
WEFT_CHECKED(int, thrd_create, (thrd_t* thread, thrd_start_t body, void* data),
             (thread, body, data), admit_thread())

WEFT_CHECKED(unsigned, sleep, (unsigned time), (time), forbid(kSleep))
WEFT_CHECKED(int, usleep, (unsigned time), (time), forbid(kSleep))
WEFT_CHECKED(int, nanosleep, (const timespec* time, timespec* left), (time, left), forbid(kSleep))
WEFT_CHECKED(int, thrd_sleep, (const timespec* time, timespec* left), (time, left), forbid(kSleep))
WEFT_CHECKED(int, clock_nanosleep,
             (clockid_t clock, int flags, const timespec* time, timespec* left),
             (clock, flags, time, left), forbid(kSleep))
WEFT_CHECKED(int, pause, (), (), forbid(kSleep))

WEFT_CHECKED(int, poll, (pollfd* watched, nfds_t count, int time), (watched, count, time),
             forbid(kPoll))
WEFT_CHECKED(int, ppoll,
             (pollfd* watched, nfds_t count, const timespec* time, const sigset_t* mask),
             (watched, count, time, mask), forbid(kPoll))
WEFT_CHECKED(int, select, (int count, fd_set* in, fd_set* out, fd_set* odd, timeval* time),
             (count, in, out, odd, time), forbid(kPoll))
WEFT_CHECKED(int, epoll_wait, (int set, epoll_event* events, int count, int time),
             (set, events, count, time), forbid(kPoll))

WEFT_CHECKED(int, pthread_cond_wait, (pthread_cond_t* condition, pthread_mutex_t* mutex),
             (condition, mutex), forbid(kWait))
WEFT_CHECKED(int, pthread_cond_timedwait,
             (pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* end),
             (condition, mutex, end), forbid(kWait))
WEFT_CHECKED(int, pthread_cond_clockwait,
             (pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
              const timespec* end),
             (condition, mutex, clock, end), forbid(kWait))
// clang-format on

}  // namespace weft::props::outside
