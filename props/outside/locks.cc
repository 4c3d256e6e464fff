// A run's tasks share one real thread, so a task that waits for a real lock stops its holder too.
// The locks' own words tell whether they are held, so there is no table to keep, or to go stale
// when a node dies. A RealWorld makes no difference here.
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "weft/props/outside/refusal.h"
#include "weft/props/outside/stand_in.h"
#include "weft/props/outside/threads.h"
#include "weft/runtime/platform/race_hints.h"
#include "weft/runtime/platform/sanitizers.h"

namespace weft::props::outside {
namespace {

constexpr std::string_view kUseMutex = "use weft::Mutex, or unlock before calling Weft";
constexpr std::string_view kUseNodeLocal =
    "use weft::NodeLocal or weft::Mutex, or initialise without calling Weft";

constexpr Offence kMutex{
    "a std::mutex was locked while held, across a schedule point or by the same task", kUseMutex};
constexpr Offence kRecursiveMutex{
    "a std::recursive_mutex was locked while another task holds it across a schedule point",
    kUseMutex};
constexpr Offence kSharedMutex{
    "a std::shared_mutex was locked while held, across a schedule point or by the same task",
    kUseMutex};
constexpr Offence kOnce{
    "a std::call_once was entered while in progress, across a schedule point or by recursion",
    kUseNodeLocal};

// Whether nobody could release a lock while the caller waits.
bool is_alone() { return is_in_run() && !may_have_real_threads(); }

// Robust mutexes, those with priorities and those shared between processes are of other kinds.
[[gnu::no_sanitize_thread]] int kind_of(const pthread_mutex_t* mutex) {
  constexpr int kElisionFlags = 256 | 512;
  return mutex->__data.__kind & ~kElisionFlags;
}

bool is_recursive(const pthread_mutex_t* mutex) {
  return kind_of(mutex) == PTHREAD_MUTEX_RECURSIVE;
}

[[gnu::no_sanitize_thread]] bool is_held_in_run(const pthread_mutex_t* mutex) {
  return mutex->__data.__lock != 0 && kind_of(mutex) <= PTHREAD_MUTEX_ADAPTIVE_NP &&
         (is_alone() || mutex->__data.__owner == gettid());
}

// glibc takes all tasks for one owner, so the true one is kept in a link that only robust mutexes
// use.
__pthread_list_t*& holder_of(pthread_mutex_t* mutex) { return mutex->__data.__list.__next; }

bool is_reentry(pthread_mutex_t* mutex) {
  return is_recursive(mutex) && holder_of(mutex) == calling_task();
}

bool must_wait(pthread_mutex_t* mutex) { return is_held_in_run(mutex) && !is_reentry(mutex); }

int note_holder(pthread_mutex_t* mutex, int error) {
  const detail::Unwatched unwatched;
  if (error == 0 && is_recursive(mutex)) {
    holder_of(mutex) = static_cast<__pthread_list_t*>(calling_task());
  }
  return error;
}

template <class Lock>
int lock_mutex(pthread_mutex_t* mutex, Lock lock,
               const void* caller = __builtin_return_address(0)) {
  if (!is_in_run()) return lock();
  if (must_wait(mutex)) refuse(is_recursive(mutex) ? kRecursiveMutex : kMutex, caller);
  return note_holder(mutex, lock());
}

template <class Lock>
int lock_shared_mutex(pthread_rwlock_t* mutex, int (*try_lock)(pthread_rwlock_t*), Lock lock,
                      const void* caller = __builtin_return_address(0)) {
  if (!is_alone()) return lock();
  const int error = try_lock(mutex);
  if (error == EBUSY) refuse(kSharedMutex, caller);
  return error;
}

void check_once(const pthread_once_t* once, const void* caller = __builtin_return_address(0)) {
#ifdef WEFT_TSAN
  constexpr pthread_once_t kInProgress = 1 << 16;  // It has an implementation of its own.
#else
  constexpr pthread_once_t kInProgress = 1;
#endif
  if (is_alone() && (*once & kInProgress) != 0) refuse(kOnce, caller);
}

}  // namespace

WEFT_STAND_IN(int, pthread_mutex_trylock, (pthread_mutex_t * mutex)) {
  if (!is_in_run()) return real_pthread_mutex_trylock(mutex);
  return must_wait(mutex) ? EBUSY : note_holder(mutex, real_pthread_mutex_trylock(mutex));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters.
#define WEFT_MUTEX_LOCKER(name, parameters, arguments)               \
  WEFT_STAND_IN(int, name, parameters) {                             \
    return lock_mutex(mutex, [&] { return real_##name arguments; }); \
  }

#define WEFT_SHARED_MUTEX_LOCKER(name, try_lock, parameters, arguments)               \
  WEFT_STAND_IN(int, name, parameters) {                                              \
    return lock_shared_mutex(mutex, try_lock, [&] { return real_##name arguments; }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
WEFT_MUTEX_LOCKER(pthread_mutex_lock, (pthread_mutex_t* mutex), (mutex))
WEFT_MUTEX_LOCKER(pthread_mutex_timedlock, (pthread_mutex_t* mutex, const timespec* end),
                  (mutex, end))
WEFT_MUTEX_LOCKER(pthread_mutex_clocklock,
                  (pthread_mutex_t* mutex, clockid_t clock, const timespec* end),
                  (mutex, clock, end))

WEFT_SHARED_MUTEX_LOCKER(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock,
                         (pthread_rwlock_t* mutex), (mutex))
WEFT_SHARED_MUTEX_LOCKER(pthread_rwlock_wrlock, pthread_rwlock_trywrlock,
                         (pthread_rwlock_t* mutex), (mutex))
WEFT_SHARED_MUTEX_LOCKER(pthread_rwlock_timedrdlock, pthread_rwlock_tryrdlock,
                         (pthread_rwlock_t* mutex, const timespec* end), (mutex, end))
WEFT_SHARED_MUTEX_LOCKER(pthread_rwlock_timedwrlock, pthread_rwlock_trywrlock,
                         (pthread_rwlock_t* mutex, const timespec* end), (mutex, end))
WEFT_SHARED_MUTEX_LOCKER(pthread_rwlock_clockrdlock, pthread_rwlock_tryrdlock,
                         (pthread_rwlock_t* mutex, clockid_t clock, const timespec* end),
                         (mutex, clock, end))
WEFT_SHARED_MUTEX_LOCKER(pthread_rwlock_clockwrlock, pthread_rwlock_trywrlock,
                         (pthread_rwlock_t* mutex, clockid_t clock, const timespec* end),
                         (mutex, clock, end))

WEFT_CHECKED(int, pthread_once, (pthread_once_t* once, void (*body)()), (once, body),
             check_once(once))
// clang-format on

// TSan has a definition of its own, which wins.
WEFT_CXX_STAND_IN("__cxa_guard_acquire", int, acquire_guard, (std::int64_t* guard)) {
  constexpr Offence kStatic{
      "a function's static was reached while being initialised, across a schedule point or by "
      "recursion",
      kUseNodeLocal};
  // libstdc++ sets the second byte while the initialiser runs.
  if (is_alone() && reinterpret_cast<const char*>(guard)[1] != 0) {
    refuse(kStatic, __builtin_return_address(0));
  }
  return real_acquire_guard(guard);
}

}  // namespace weft::props::outside
