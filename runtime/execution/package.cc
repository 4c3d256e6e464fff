#include "weft/runtime/execution/package.h"

#include <memory>

#include "weft/runtime/platform/trap.h"

namespace weft::detail {

using Phase = ParkState::Phase;

Package::Package(ExecutionKind kind, std::pmr::memory_resource& memory,
                 std::span<std::byte> allocation, std::byte* stack_top)
    : memory_(memory), allocation_(allocation) {
  prepare_stack(*this, allocation.data(), stack_top, enter);
  if (kind == ExecutionKind::transferable) return;
  home_thread_ = &this_thread();
  home_worker_ = home_thread_->worker;
}

[[gnu::always_inline]] inline bool Package::is_local() const {
  if (home_thread_ == nullptr) return false;
  const ThreadState& thread = this_thread();
  // A worker has a new thread in each run.
  if (&thread != home_thread_ && (home_worker_ == nullptr || thread.worker != home_worker_)) {
    trap("a LocalExecution and its wakes must stay on the thread that made it; pin its fiber");
  }
  return true;
}

// Returns the state before. Acquire and release: each transition hands the package on.
template <class Transition>
[[gnu::always_inline]] inline ParkState Package::apply(Transition transition) {
  ParkState before = state_.load(std::memory_order_relaxed);
  if (is_local()) {
    state_.store(transition(before), std::memory_order_relaxed);
    return before;
  }
  while (!state_.compare_exchange(before, transition(before), std::memory_order_acq_rel)) {
  }
  return before;
}

// Returns the new count. Acquire and release: whoever is last cleans up after all the others.
[[gnu::always_inline]] inline unsigned Package::add(InternalAtomic<unsigned>& count, int amount) {
  if (!is_local()) return count.fetch_add(amount, std::memory_order_acq_rel) + amount;
  const unsigned sum = count.load(std::memory_order_relaxed) + amount;
  count.store(sum, std::memory_order_relaxed);
  return sum;
}

void Package::notify_initial() {
  apply([](ParkState state) {
    if (state.phase() != Phase::fresh) trap("notify_initial() is only for a fresh Execution, once");
    return state.in(Phase::ready);
  });
  add(on_ready_users_, 1);
  notify();
}

void Package::begin_activation() {
  if (this_thread().callback == this) trap("an Execution cannot be driven inside its own on_ready");
  ticket_ = apply([](ParkState state) {
              if (state.phase() != Phase::fresh && state.phase() != Phase::ready) {
                trap("a dormant Execution cannot be driven until on_ready has been called");
              }
              return state.in(Phase::running);
            }).ticket();
}

void Package::expect_wake() { add(on_ready_users_, 1); }

void Package::publish_park() {
  const Phase before = apply([](ParkState state) { return state.parked(); }).phase();
  if (before == Phase::latched) notify();
  if (before == Phase::closed) release_on_ready();
}

void Package::abandon() {
  const Phase before = apply([](ParkState state) { return state.in(Phase::closed); }).phase();
  if (before == Phase::parked) release_on_ready();
  if (started_ && !finished_) {
    cancelled_ = true;
    switch_to_body();
  }
  discard_body();
  release_on_ready();
}

bool Package::begin_park() {
  // Far more than any body needs on its way out.
  constexpr unsigned kMostRefusedParks = 10'000;
  const auto* frame = static_cast<const std::byte*>(__builtin_frame_address(0));
  if (this_thread().callback != nullptr) trap("an Execution cannot park inside a callback");
  if (frame < allocation_.data() || frame >= allocation_.data() + allocation_.size()) {
    trap("only an Execution's own body can park it");
  }
  if (cancelled_ && ++refused_parks_ > kMostRefusedParks) {
    trap("a cancelled Execution must return, but this one keeps parking");
  }
  return !cancelled_;
}

ParkState::Ticket Package::issue_wake() {
  add(pins_, 1);
  return ticket_;
}

void Package::withdraw_wake() {
  ticket_ = apply([](ParkState state) { return state.released().in(Phase::running); })
                .released()
                .ticket();
}

void Package::wake(ParkState::Ticket ticket) {
  if (apply([ticket](ParkState state) { return state.woken(ticket); }).is_parked_with(ticket)) {
    notify();
  }
}

void Package::unpin() {
  if (add(pins_, -1) != 0) return;
  unpoison(allocation_.data(), allocation_.size());
  memory_.deallocate(allocation_.data(), allocation_.size(), kAlignment);
}

void Package::enter(Continuation* self, Continuation* from) {
  begin_stack(from);
  auto& package = static_cast<Package&>(*self);
  package.run_body();
  if (this_thread().context != nullptr) trap("an Execution ended with a Context open");
  package.finished_ = true;
  exit_stack(package.driver_);
}

void Package::notify() {
  const std::unique_ptr<Package, decltype([](Package* self) { self->release_on_ready(); })> share(
      this);
  const CallbackScope scope(this);
  call_on_ready();
}

void Package::release_on_ready() {
  if (add(on_ready_users_, -1) != 0) return;
  discard_on_ready();
  unpin();
}

}  // namespace weft::detail
