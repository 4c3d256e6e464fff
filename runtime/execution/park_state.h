// The park and wake protocol under every blocking call: a phase and a generation in one word.
//
// This is a value, and its transitions are pure. An Execution applies them by compare-exchange;
// a fiber applies them while its record is held.
#pragma once

#include <cstdint>

namespace weft::detail {

class ParkState {
 public:
  enum class Phase : std::uint8_t {
    fresh,    // Never made ready.
    ready,    // May be run.
    running,  // On its stack, or just leaving it.
    latched,  // As running, and the wake for its coming park has already arrived.
    parked,   // Off its stack, until its wake arrives.
    closed,   // Cancelled or finished: no wake matters.
  };

  // Names one park. A wake that carries any other is stale.
  using Ticket = std::uint64_t;

  [[gnu::always_inline]] constexpr Phase phase() const {
    return static_cast<Phase>(word_ & kPhaseMask);
  }
  [[gnu::always_inline]] constexpr Ticket ticket() const { return word_ & ~kPhaseMask; }
  [[gnu::always_inline]] constexpr ParkState in(Phase phase) const {
    return ParkState(ticket() | static_cast<Ticket>(phase));
  }

  // Ends the park, and makes its ticket stale.
  [[gnu::always_inline]] constexpr ParkState released() const {
    return ParkState(ticket() + kPhaseMask + 1).in(Phase::ready);
  }

  // A wake arrives. Only the waker that turns `parked` into `ready` hands the task on.
  [[gnu::always_inline]] constexpr ParkState woken(Ticket wake) const {
    if (is_parked_with(wake)) [[likely]] {
      return released();
    }
    return wake != ticket() || phase() == Phase::closed ? *this : in(Phase::latched);
  }

  // The task has left its stack. If the result is `ready`, the parker hands it on itself.
  [[gnu::always_inline]] constexpr ParkState parked() const {
    if (phase() < Phase::latched) [[likely]] {
      return in(Phase::parked);
    }
    return phase() == Phase::latched ? released() : *this;
  }

  [[gnu::always_inline]] constexpr bool is_parked_with(Ticket wake) const {
    return word_ == (wake | static_cast<Ticket>(Phase::parked));
  }

  constexpr ParkState() = default;
  constexpr bool operator==(const ParkState&) const = default;

 private:
  static constexpr std::uint64_t kPhaseMask = 7;

  [[gnu::always_inline]] constexpr explicit ParkState(std::uint64_t word) : word_(word) {}

  std::uint64_t word_ = 0;
};

}  // namespace weft::detail
