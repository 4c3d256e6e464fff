// Reports a worker that is held up in one slice.
//
// One thread looks at the pulse of every worker that is awake. When one has stood still for too
// long, a signal has that worker note its task and its stack. Time in which the worker was only
// waiting for a CPU is not its task's fault, and does not count.
#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <optional>

#include "weft/runtime/platform/pulse.h"

namespace weft::uring {

// Watches the calling thread while it lives.
class SliceWatch {
 public:
  explicit SliceWatch(const detail::Pulse& pulse);
  SliceWatch(const SliceWatch&) = delete;
  SliceWatch& operator=(const SliceWatch&) = delete;
  ~SliceWatch();

  void fall_asleep() { is_asleep_.store(true, std::memory_order_relaxed); }
  void wake_up();

 private:
  class Watchdog;
  enum class Question : std::uint8_t { none, asked, answering, answered };

  struct SystemCall {
    long number = -1;
    std::uintptr_t first_argument = 0;
    std::uintptr_t return_address = 0;
  };

  // The watchdog's. Returns a sample that is to be reported.
  std::optional<detail::SliceSample> look(Clock::duration since_last);
  void ask(const SystemCall& call);
  bool withdraw_question(Question stage = Question::asked);
  std::optional<detail::SliceSample> take_answer(bool gives_up);
  std::optional<SystemCall> blocking_call() const;

  static bool on_signal(const siginfo_t& signal, ucontext_t& interrupted);
  void repeat_call(ucontext_t& interrupted) const;

  const detail::Pulse& pulse_;
  pthread_t thread_ = pthread_self();
  pid_t thread_id_;
  std::atomic<bool> is_asleep_ = false;

  // The watchdog's, which the handler reads once it has been asked.
  std::uint64_t seen_ = 0;
  Clock::duration cpu_time_{};
  Clock::duration held_{};
  bool was_asked_ = false;  // About this slice.
  SystemCall call_;
  std::optional<timer_t> timer_;

  std::atomic<Question> question_ = Question::none;
  detail::SliceSample sample_;
};

}  // namespace weft::uring
