// Decides where faults strike: where the test has scripted them, or else where the chooser says.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "weft/runtime/platform/site.h"
#include "weft/sim/dice.h"

namespace weft::sim {

struct Actor;
class Machine;

struct Blow {
  Fault fault;
  Dice dice;  // For how it plays out. Its own, so that cutting it moves no other choice.
};

class Saboteur {
 public:
  void reset(Faults allowed);

  bool is_armed(Fault fault) const { return armed_.contains(fault); }

  // A chance for one of `possible` to strike at `machine`. The caller brings it about.
  [[gnu::always_inline]] std::optional<Blow> strike(Machine& machine, Dice& dice, Faults possible) {
    if ((armed_ & possible).empty()) [[likely]] {
      return std::nullopt;
    }
    return strike_and_tell(machine, dice, possible);
  }

  // A chance for the faults that need no particular operation, which this brings about itself.
  [[gnu::always_inline]] void at_step() {
    if (!armed_.empty()) [[unlikely]] {
      strike_at_step();
    }
  }

  bool buggify(Site site);

  // The fault strikes `machine` after it has had so many chances to.
  void script(Machine& machine, Fault fault, std::uint64_t chances_to_pass);

  // No more strike unless scripted anew, and what can be mended is.
  void heal();

  // Calls `undo` when the blow has lasted its time.
  static void undo_later(Blow& blow, std::move_only_function<void()> undo);

 private:
  struct Scripted {
    Machine* machine;
    Fault fault;
    std::uint64_t chances_to_pass;
  };

  std::optional<Blow> choose(Machine& machine, Dice& dice, Faults possible, Faults at_random);
  std::optional<Blow> strike_and_tell(Machine& machine, Dice& dice, Faults possible);
  void strike_at_step();

  Faults allowed_;
  Faults armed_;  // Allowed, or ever scripted.
  std::vector<Scripted> scripted_;
  bool was_scripted_ = false;  // The latest blow.
  bool is_healed_ = false;
  std::unordered_map<std::uint64_t, std::uint32_t> visits_;  // To each buggify().
};

// Brings about a fault of those that at_step() may choose.
void bring_about(Blow& blow, Machine& victim);

}  // namespace weft::sim
