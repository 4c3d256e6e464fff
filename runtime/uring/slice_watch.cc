#include "weft/runtime/uring/slice_watch.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "weft/runtime/platform/log.h"
#include "weft/runtime/platform/signals.h"

namespace weft::uring {
namespace {

using detail::SliceSample;

constexpr int kSignal = SIGURG;  // Ignored by default, and passed on quietly by debuggers.
constexpr int kLooksForASlice = 4;

constinit thread_local SliceWatch* own_watch = nullptr;

Clock::duration cpu_time_of(pthread_t thread) {
  clockid_t clock{};
  timespec time{};
  if (pthread_getcpuclockid(thread, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

// Its thread runs while there is anything to watch.
class SliceWatch::Watchdog {
 public:
  static Watchdog& instance() {
    static auto* const watchdog = new Watchdog;
    return *watchdog;
  }

  void add(SliceWatch& watch) try {
    const std::lock_guard lock(mutex_);
    watches_.push_back(&watch);
    if (thread_.joinable()) return changed_.notify_all();
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  } catch (const std::exception& error) {
    log({LogLevel::warning, Site()}, "long slices will not be reported: ", error.what());
  }

  void remove(SliceWatch& watch) {
    std::jthread retired;  // Joined after the lock is let go.
    const std::lock_guard lock(mutex_);
    std::erase(watches_, &watch);
    if (!watches_.empty()) return;
    retired = std::move(thread_);
    retired.request_stop();
    changed_.notify_all();
  }

  // Sequentially consistent, with is_asleep_: either it sees a worker awake, or that sees it doze.
  void rouse() {
    if (!is_dozing_.load()) return;
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

 private:
  Watchdog() {
    SliceSample().take();  // The first backtrace loads a library, which a handler must not.
    detail::intercept_signal(kSignal, on_signal);
  }

  void run(const std::stop_token& stop) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (std::unique_lock lock(mutex_); !stop.stop_requested();) {
      is_dozing_.store(true);
      if (std::ranges::all_of(watches_, [](auto* watch) { return watch->is_asleep_.load(); })) {
        changed_.wait(lock);
        continue;
      }
      is_dozing_.store(false);
      const auto limit_of = [](const SliceWatch* watch) { return watch->pulse_.longest_slice; };
      const Clock::duration pause =
          limit_of(std::ranges::min(watches_, {}, limit_of)) / kLooksForASlice;
      if (changed_.wait_for(lock, pause) == std::cv_status::timeout) look_at_all(lock, pause);
    }
  }

  void look_at_all(std::unique_lock<std::mutex>& lock, Clock::duration since_last) {
    std::vector<SliceSample> samples;
    for (SliceWatch* watch : watches_) {
      if (const auto sample = watch->look(since_last)) samples.push_back(*sample);
    }
    lock.unlock();
    std::ranges::for_each(samples, &SliceSample::report);
    lock.lock();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<SliceWatch*> watches_;
  std::jthread thread_;
  std::atomic<bool> is_dozing_ = false;
};

SliceWatch::SliceWatch(const detail::Pulse& pulse) : pulse_(pulse), thread_id_(gettid()) {
  own_watch = this;
  Watchdog::instance().add(*this);
}

SliceWatch::~SliceWatch() {
  Watchdog::instance().remove(*this);
  if (const auto sample = take_answer(true)) sample->report();
  own_watch = nullptr;
}

void SliceWatch::wake_up() {
  is_asleep_.store(false);
  Watchdog::instance().rouse();
}

std::optional<SliceSample> SliceWatch::look(Clock::duration since_last) {
  const Clock::duration cpu_before = std::exchange(cpu_time_, cpu_time_of(thread_));
  const std::uint64_t pulse = pulse_.read();
  const bool has_moved_on = pulse != seen_ || is_asleep_;
  const std::optional<SystemCall> call = has_moved_on ? std::nullopt : blocking_call();
  held_ += call ? since_last : cpu_time_ - cpu_before;
  // Once the kernel has restarted a call by itself, nothing tells which one to make again.
  const bool is_out_of_reach = call && call->number == SYS_restart_syscall;
  const bool stays_in_call =
      call && call->number >= 0 && !is_out_of_reach && cpu_time_ == cpu_before;

  if (question_ != Question::none) {
    // A timer does not run while the thread is blocked, so the question is put again.
    if (timer_ && stays_in_call && withdraw_question()) return ask(*call), std::nullopt;
    // The thread may have blocked the signal.
    return take_answer(has_moved_on || is_out_of_reach ||
                       held_ > pulse_.longest_slice + std::chrono::seconds(1));
  }
  if (has_moved_on) {
    seen_ = pulse;
    held_ = {};
    was_asked_ = false;
  } else if (!was_asked_ && held_ >= pulse_.longest_slice) {
    ask(stays_in_call ? *call : SystemCall());
  }
  return std::nullopt;
}

void SliceWatch::ask(const SystemCall& call) {
  was_asked_ = true;
  call_ = call;
  sample_ = SliceSample::of(pulse_);
  question_ = Question::asked;
  if (call.number >= 0) return static_cast<void>(pthread_kill(thread_, kSignal));
  // A plain signal might meet a system call that has only just begun, and cut it short. One from
  // the thread's own CPU clock comes on its way back from the kernel.
  clockid_t clock{};
  sigevent event{.sigev_signo = kSignal, .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = thread_id_;
  timer_t timer{};
  if (pthread_getcpuclockid(thread_, &clock) != 0 || timer_create(clock, &event, &timer) != 0)
    return;
  timer_ = timer;
  const itimerspec soon{.it_value = {.tv_nsec = 100'000}};
  timer_settime(timer, 0, &soon, nullptr);
}

bool SliceWatch::withdraw_question(Question stage) {
  if (!question_.compare_exchange_strong(stage, Question::none)) return false;
  if (timer_) timer_delete(*std::exchange(timer_, std::nullopt));
  return true;
}

std::optional<SliceSample> SliceWatch::take_answer(bool gives_up) {
  const bool is_over = withdraw_question(Question::answered) || (gives_up && withdraw_question());
  return is_over ? std::optional(sample_) : std::nullopt;
}

std::optional<SliceWatch::SystemCall> SliceWatch::blocking_call() const {
  // "running", or the call's number, its six arguments, the stack pointer and the return address.
  std::ifstream state("/proc/self/task/" + std::to_string(thread_id_) + "/syscall");
  SystemCall call;
  if (!(state >> call.number)) return std::nullopt;
  state >> std::hex >> call.first_argument;
  for (std::uintptr_t word = 0; state >> word;) call.return_address = word;
  return call;
}

bool SliceWatch::on_signal(const siginfo_t& /*signal*/, ucontext_t& interrupted) {
  SliceWatch* self = own_watch;
  Question question = Question::asked;
  if (self == nullptr || !self->question_.compare_exchange_strong(question, Question::answering)) {
    return false;
  }
  // If the slice has just ended, the stack is no longer the culprit's.
  if (self->pulse_.read() == self->seen_) self->sample_.take();
  self->repeat_call(interrupted);
  self->question_ = Question::answered;
  return true;
}

// Even under SA_RESTART, a signal cuts short such calls as sleep and poll. Being looked at must not
// do that, so the thread is set back to make the call again.
void SliceWatch::repeat_call(ucontext_t& interrupted) const {
#ifdef __x86_64__
  auto& result = interrupted.uc_mcontext.gregs[REG_RAX];
  auto& next = interrupted.uc_mcontext.gregs[REG_RIP];
  const auto overwritten = call_.number;
  constexpr int kInstructionSize = 2;
#else
  auto& result = interrupted.uc_mcontext.regs[0];
  auto& next = interrupted.uc_mcontext.pc;
  const auto overwritten = call_.first_argument;
  constexpr int kInstructionSize = 4;
#endif
  const bool was_cut_short = call_.number >= 0 && static_cast<long>(result) == -EINTR &&
                             std::cmp_equal(next, call_.return_address);
  if (!was_cut_short) return;
  result = overwritten;
  next -= kInstructionSize;
}

}  // namespace weft::uring
