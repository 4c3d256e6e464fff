#include "weft/runtime/platform/node_local.h"

#include <memory>

#include "weft/runtime/platform/thread_state.h"
#include "weft/runtime/platform/trap.h"

namespace weft::detail {

void* NodeCell::build(const std::function<void*()>& make, void (*destroy_value)(void*)) {
  static constinit std::atomic<std::uint64_t> cells_built = 0;
  ThreadState& thread = this_thread();
  SpinWait wait;
  for (ThreadState* other = nullptr; !builder.compare_exchange(other, &thread); other = nullptr) {
    if (other == &thread) trap("a NodeLocal cannot be used while its own value is being built");
    wait.pause();
  }
  const std::unique_ptr<NodeCell, void (*)(NodeCell*)> unlock(
      this, [](NodeCell* self) { self->builder.store(nullptr); });
  if (void* built = value.load()) return built;
  const NoBlocking no_blocking(thread);
  void* built = make();
  destroy = destroy_value;
  serial = ++cells_built;
  value.store(built);
  return built;
}

void NodeCell::clear() {
  if (destroy == nullptr) return;
  // No schedule point, or a run that has logged would have one more than a run that has not.
  if (is_observed()) hooks.observer->begin_aside();
  void* built = value.exchange(nullptr);
  if (is_observed()) hooks.observer->end_aside();
  std::exchange(destroy, nullptr)(built);
}

}  // namespace weft::detail
