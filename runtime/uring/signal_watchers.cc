#include "weft/runtime/uring/signal_watchers.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

namespace weft::uring {
namespace {

using detail::signal_bit;
using detail::SignalSet;

struct Watcher {
  std::atomic<SignalSet> signals;
  std::atomic<SignalSet> pending;
  int reader = -1;
  int writer = -1;
};

constinit std::mutex mutex;  // For all but the handler.
constinit std::array<Watcher, detail::kMostSignalWatchers> watchers;
constinit std::array<struct sigaction, NSIG> earlier_actions{};
constinit std::atomic<int> handlers_running;

void on_signal(int number) {
  const int saved = errno;
  const SignalSet bit = signal_bit(number);
  ++handlers_running;
  for (Watcher& watcher : watchers) {
    if ((watcher.signals & bit) == 0 || (watcher.pending.fetch_or(bit) & bit) != 0) continue;
    const auto byte = static_cast<unsigned char>(number);
    send(watcher.writer, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  }
  --handlers_running;
  errno = saved;
}

SignalSet all_watched() {
  SignalSet all = 0;
  for (const Watcher& watcher : watchers) all |= watcher.signals;
  return all;
}

// Takes over the signals that gain their first watcher, and gives back those that lose their last.
void set_signals(Watcher& watcher, SignalSet signals) {
  const SignalSet before = all_watched();
  watcher.signals = signals;
  const SignalSet changed = before ^ all_watched();
  struct sigaction ours{};
  ours.sa_handler = on_signal;
  ours.sa_flags = SA_RESTART | SA_ONSTACK;
  for (int number = 1; number < NSIG; ++number) {
    if ((changed & signal_bit(number)) == 0) continue;
    struct sigaction& earlier = earlier_actions[number];
    signals != 0 ? sigaction(number, &ours, &earlier) : sigaction(number, &earlier, nullptr);
  }
}

}  // namespace

Result<int> watch_signals(SignalSet signals) {
  const std::lock_guard lock(mutex);
  auto* watcher = std::ranges::find(watchers, -1, &Watcher::reader);
  if (watcher == watchers.end()) return detail::failure(detail::from_errno(EMFILE));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) < 0) {
    return detail::failure(detail::from_errno(errno));
  }
  watcher->reader = ends[0];
  watcher->writer = ends[1];
  watcher->pending = 0;
  set_signals(*watcher, signals);
  return watcher->reader;
}

void unwatch_signals(int descriptor) {
  const std::lock_guard lock(mutex);
  Watcher& watcher = *std::ranges::find(watchers, descriptor, &Watcher::reader);
  set_signals(watcher, 0);
  // One that began earlier may be about to write.
  while (handlers_running != 0) std::this_thread::yield();
  close(std::exchange(watcher.reader, -1));
  close(watcher.writer);
}

void acknowledge_signal(int descriptor, int number) {
  const std::lock_guard lock(mutex);
  std::ranges::find(watchers, descriptor, &Watcher::reader)->pending &= ~signal_bit(number);
}

}  // namespace weft::uring
