#include "weft/runtime/io/descriptor.h"

#include <tuple>

namespace weft::detail {
namespace {

void close_number(int number, Descriptor::Kind kind) {
  kind == Descriptor::Kind::signals ? backend().unwatch_signals(number) : backend().close(number);
}

}  // namespace

Descriptor::Owner Descriptor::adopt(int number, Kind kind, const char* name) {
  Owner owner(new (std::nothrow) Descriptor(number, kind));
  if (!owner) {
    close_number(number, kind);
    throw std::bad_alloc();
  }
  announce_object(owner.get(), name);
  return owner;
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

void Descriptor::close(Shut how) {
  const Use ours = use(this);
  if (!ours) return;
  const bool has_other_users = state_.fetch_or(kClosed, std::memory_order_relaxed) >= 2 * kOneUse;
  // It fails only on a socket that is not connected, where nothing can be waiting.
  if (has_other_users && kind_ != Kind::file) std::ignore = backend().shutdown(number_, how);
}

// Acquire and release, in both: whoever is last closes or frees after all the others are done.
void Descriptor::Release::operator()(Descriptor* descriptor) const {
  const int number = descriptor->number_;
  const Kind kind = descriptor->kind_;
  const std::uint32_t state =
      descriptor->state_.fetch_sub(kOneUse, std::memory_order_acq_rel) - kOneUse;
  if ((state & ~kOwned) == kClosed) close_number(number, kind);
  if (state == kClosed) delete descriptor;
}

void Descriptor::Disown::operator()(Descriptor* descriptor) const {
  step(Action::close, descriptor, {});
  descriptor->close();
  if (descriptor->state_.fetch_sub(kOwned, std::memory_order_acq_rel) == (kOwned | kClosed)) {
    delete descriptor;
  }
}

void Closable::close(Site site) {
  if (!descriptor_) return;
  step(Action::close, descriptor_.get(), site);
  descriptor_->close();
}

}  // namespace weft::detail
