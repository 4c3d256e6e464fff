#pragma once

#include <csignal>
#include <initializer_list>

#include "weft/runtime/io/descriptor.h"
#include "weft/runtime/platform/clock.h"

namespace weft {

// Signals as ordinary events. While any Signals watches one, it has no other effect on the process;
// afterwards its earlier handler is back. Every watcher hears of it.
class Signals : public detail::Closable {
 public:
  using Closable::Closable;

  // Any thread may call it, also before a run. Fails with EINVAL for a signal that cannot be
  // caught, that stands for a fault, or that Weft uses (SIGURG), and with EMFILE past 64 watchers.
  [[nodiscard]] static Result<Signals> watch(std::initializer_list<int> numbers);

  // The next signal since watch(). One that comes again before it has been waited for counts once.
  // Fails with Error::closed, Error::cancelled or Error::timed_out.
  [[nodiscard]] Result<int> wait(Deadline deadline = {}, Site site = Site::current());
};

}  // namespace weft
