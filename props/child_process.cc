#include "weft/props/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <system_error>
#include <utility>

#include <fmt/core.h>

namespace weft::props {
namespace {

using namespace std::chrono_literals;

template <class T>
T require(T result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::system_category(), call);
  return result;
}

struct File {
  explicit File(int opened) : number(opened) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(number); }

  int number;
};

void flush_output() {
  std::cout.flush();
  std::fflush(nullptr);
}

std::chrono::nanoseconds cpu_time(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Returns false if the child hangs. `lifeline` closes when it dies.
bool await_end(pid_t child, const File& lifeline, const std::function<std::uint64_t()>& progress,
               std::chrono::milliseconds patience) {
  const int look_every_ms = static_cast<int>(patience.count() / 10);
  constexpr int kLooksAsleep = 60;
  std::uint64_t seen = progress();
  std::chrono::nanoseconds cpu_then = 0s;
  for (int looks = 0; looks < kLooksAsleep; ++looks) {
    pollfd watch{.fd = lifeline.number, .events = POLLIN};
    if (poll(&watch, 1, look_every_ms) > 0) return true;
    if (const std::uint64_t now = progress(); std::exchange(seen, now) != now) {
      looks = 0;
      cpu_then = cpu_time(child);
    } else if (cpu_time(child) - cpu_then > patience) {
      break;
    }
  }
  return false;
}

std::string read_end(const File& file) {
  constexpr off_t kMostBytes = 262'144;
  const off_t size = require(lseek(file.number, 0, SEEK_END), "lseek");
  const off_t kept = std::min(size, kMostBytes);
  std::string text(kept, '\0');
  text.resize(require(pread(file.number, text.data(), kept, size - kept), "pread"));
  return text;
}

[[noreturn]] void become_child(const std::function<void()>& job, const File& output) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  dup2(output.number, STDOUT_FILENO);
  dup2(output.number, STDERR_FILENO);
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // So that a crash loses nothing.
  job();
  exit_child();
}

}  // namespace

SharedMemory::SharedMemory(std::size_t size)
    : start_(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE,
                  -1, 0)),
      size_(size) {
  require(start_ == MAP_FAILED ? -1 : 0, "mmap");
}

SharedMemory::~SharedMemory() { munmap(start_, size_); }

ChildEnd run_in_child(const std::function<void()>& job,
                      const std::function<std::uint64_t()>& progress,
                      std::chrono::milliseconds patience) {
  const File output(require(memfd_create("output", MFD_CLOEXEC), "memfd_create"));
  require(fcntl(output.number, F_SETFL, O_APPEND), "fcntl");
  std::array<int, 2> ends{};
  require(pipe2(ends.data(), O_CLOEXEC), "pipe2");
  const File lifeline(ends[0]);
  flush_output();
  pid_t child = 0;
  {
    const File childs_end(ends[1]);
    child = require(fork(), "fork");
    if (child == 0) become_child(job, output);
  }

  ChildEnd end{.hung = !await_end(child, lifeline, progress, patience)};
  if (end.hung) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) {
    const char* name = sigabbrev_np(WTERMSIG(status));
    end.how = name != nullptr ? fmt::format("was killed by SIG{}", name) : "was killed by a signal";
  } else {
    end.how = fmt::format("exited with status {}", WEXITSTATUS(status));
  }
  end.output = read_end(output);
  return end;
}

BackgroundChild::BackgroundChild(const std::function<void()>& job)
    : id_((flush_output(), require(fork(), "fork"))) {
  if (id_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Nothing may unwind into the parent's code.
  [&]() noexcept { job(); }();
  exit_child();
}

BackgroundChild::~BackgroundChild() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

bool BackgroundChild::has_ended() {
  if (id_ != 0 && waitpid(id_, nullptr, WNOHANG) != 0) id_ = 0;
  return id_ == 0;
}

void exit_child() {
  flush_output();
  syscall(SYS_exit_group,
          0);  // Not _exit(), in which TSan would find fault with the stacks left behind.
  std::unreachable();
}

std::size_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

void discard_output() {
  flush_output();
  require(ftruncate(STDOUT_FILENO, 0), "ftruncate");
}

}  // namespace weft::props
