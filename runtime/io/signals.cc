#include "weft/runtime/io/signals.h"

#include <algorithm>
#include <array>

#include "weft/runtime/io/perform.h"

namespace weft {

using namespace detail;

namespace {

bool can_watch(int number) {
  constexpr std::array kRefused = {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGURG};
  // The C library keeps those between the classic and the real-time signals.
  const bool exists = (number > 0 && number <= SIGSYS) || (number >= SIGRTMIN && number < NSIG);
  return exists && !std::ranges::contains(kRefused, number);
}

}  // namespace

Result<Signals> Signals::watch(std::initializer_list<int> numbers) {
  if (!std::ranges::all_of(numbers, can_watch)) return failure(from_errno(EINVAL));
  SignalSet set = 0;
  for (const int number : numbers) set |= signal_bit(number);
  const Result<int> watcher = backend().watch_signals(set);
  if (!watcher) return failure(watcher.error());
  return Signals(Descriptor::adopt(*watcher, Descriptor::Kind::signals, "Signals"));
}

Result<int> Signals::wait(Deadline deadline, Site site) {
  return perform({.kind = Command::Kind::await_signal}, descriptor_of(*this), deadline, site,
                 &Request::result);
}

}  // namespace weft
