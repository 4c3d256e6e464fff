#include "weft/runtime/io/descriptor.h"

#include <tuple>

#include "weft/runtime/platform/backend.h"

namespace weft::detail {

Descriptor::Owner Descriptor::adopt(int number) try {
  return Owner(new Descriptor(number));
} catch (...) {
  backend().close(number);
  throw;
}

Descriptor::Use Descriptor::use(Descriptor* descriptor) {
  if (descriptor == nullptr) return nullptr;
  std::uint32_t state = descriptor->state_.load(std::memory_order_relaxed);
  while ((state & kClosed) == 0) {
    if (descriptor->state_.compare_exchange(state, state + kOneUse, std::memory_order_relaxed)) {
      return Use(descriptor);
    }
  }
  return nullptr;
}

void Descriptor::close() {
  const Use ours = use(this);
  if (!ours) return;
  const bool has_other_users = state_.fetch_or(kClosed, std::memory_order_relaxed) >= 2 * kOneUse;
  // It fails only on a socket that is not connected, where nothing can be waiting.
  if (has_other_users) std::ignore = backend().shutdown(number_, Shut::both);
}

// Acquire and release, in both: whoever is last closes or frees after all the others are done.
void Descriptor::Release::operator()(Descriptor* descriptor) const {
  const int number = descriptor->number_;
  const std::uint32_t state =
      descriptor->state_.fetch_sub(kOneUse, std::memory_order_acq_rel) - kOneUse;
  if ((state & ~kOwned) == kClosed) backend().close(number);
  if (state == kClosed) delete descriptor;
}

void Descriptor::Disown::operator()(Descriptor* descriptor) const {
  step(Action::close, descriptor, {});
  descriptor->close();
  if (descriptor->state_.fetch_sub(kOwned, std::memory_order_acq_rel) == (kOwned | kClosed)) {
    delete descriptor;
  }
}

}  // namespace weft::detail
