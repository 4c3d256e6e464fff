#include "weft/runtime/platform/pulse.h"

#include <execinfo.h>

#include <cstdlib>
#include <memory>

#include "weft/runtime/platform/director.h"
#include "weft/runtime/platform/log.h"
#include "weft/runtime/platform/thread_state.h"

namespace weft::detail {

void SliceSample::take() {
  const ThreadState* thread = attached_thread();
  task = thread != nullptr && thread->crew != nullptr ? thread->crew->label_task(*thread) : Label();
  depth = backtrace(frames.data(), static_cast<int>(frames.size()));
}

void SliceSample::report() const {
  const std::unique_ptr<char*, decltype(&std::free)> places(backtrace_symbols(frames.data(), depth),
                                                            &std::free);
  std::string stack;
  for (int i = 0; places && i < depth; ++i) (stack += '\n') += places.get()[i];
  log({LogLevel::warning, Site()}, task.text().empty() ? "a task" : task.text(),
      " has held worker ", worker, " for over ",
      std::chrono::duration<double, std::milli>(limit).count(), " ms", stack);
}

}  // namespace weft::detail
