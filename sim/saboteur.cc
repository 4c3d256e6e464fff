#include "weft/sim/saboteur.h"

#include <fmt/core.h>

#include "weft/runtime/platform/text.h"
#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

constexpr Faults kOfProcesses = Fault::kill | Fault::power_loss | Fault::pause;
constexpr Faults kOfLinks = Fault::partition | Fault::one_way_partition | Fault::held_link;
constexpr Faults kOfClocks = Fault::clock_skew | Fault::clock_step_back | Fault::clock_drift;
constexpr Faults kOfTasks = Fault::isolate_crash | Fault::fiber_cancel | Fault::no_memory;

// Once there are nodes, the test's own tasks and clocks are the judge, and not the accused.
Faults exposure_of(const Machine& machine) {
  if (machine.index != 0) return machine.options.faults;
  return Faults::all() - kOfProcesses -
         (world().machines.size() > 1 ? kOfClocks | kOfTasks : kOfLinks);
}

}  // namespace

void Saboteur::reset(Faults allowed) {
  allowed_ = armed_ = allowed;
  is_healed_ = false;
  scripted_.clear();
  if (!visits_.empty()) visits_.clear();
}

void Saboteur::script(Machine& machine, Fault fault, std::uint64_t chances_to_pass) {
  scripted_.push_back({&machine, fault, chances_to_pass});
  armed_ = armed_ | fault;
}

std::optional<Blow> Saboteur::choose(Machine& machine, Dice& dice, Faults possible,
                                     Faults at_random) {
  const ChoiceKey key{dice.id, dice.chances++, Stream::fault};
  std::optional<Fault> fault;
  for (auto each = scripted_.begin(); each != scripted_.end();) {
    const bool applies = each->machine == &machine && possible.contains(each->fault);
    if (applies && each->chances_to_pass == 0 && !fault) {
      fault = each->fault;
      each = scripted_.erase(each);
      continue;
    }
    if (applies && each->chances_to_pass != 0) --each->chances_to_pass;
    ++each;
  }
  was_scripted_ = fault.has_value();
  at_random = at_random & possible & allowed_;
  if (!fault && !at_random.empty()) fault = world().dispatcher.strike(key, at_random);
  if (!fault) return std::nullopt;
  return Blow{*fault, {derive_id(~key.owner, key.count)}};
}

std::optional<Blow> Saboteur::strike_and_tell(Machine& machine, Dice& dice, Faults possible) {
  std::optional<Blow> blow = choose(machine, dice, possible, exposure_of(machine));
  if (blow) world().tell(fmt::format("{} on {}", name_of(blow->fault), machine.options.name));
  return blow;
}

void Saboteur::strike_at_step() {
  World& here = world();
  Machine& acting = *here.process().machine;
  Dice& dice = here.dispatcher.acting().dice;
  if (auto blow = choose(acting, dice, Fault::fiber_cancel, exposure_of(acting)))
    bring_about(*blow, acting);

  const bool has_nodes = here.machines.size() > 1;
  auto blow = choose(acting, dice, kOfProcesses | kOfLinks | kOfClocks,
                     has_nodes ? Faults::all() : kOfClocks);
  if (!blow) return;
  if (was_scripted_) return bring_about(*blow, acting);
  // Anyone may be struck, since one that is idle takes no steps. By default it is the one at work.
  std::vector<Machine*> victims;
  for (const auto& machine : here.machines) {
    const bool is_at_hand =
        machine->state() == Machine::State::running || kOfLinks.contains(blow->fault);
    if (!is_at_hand || !exposure_of(*machine).contains(blow->fault)) continue;
    victims.insert(machine.get() == &acting ? victims.begin() : victims.end(), machine.get());
  }
  if (!victims.empty()) bring_about(*blow, *victims[blow->dice.roll(victims.size())]);
}

bool Saboteur::buggify(Site site) {
  if (is_healed_) return false;
  const std::uint64_t place =
      derive_id(hash_text(detail::without_folders(site.file_name())), site.line());
  if (world().dispatcher.draw({place, visits_[place]++, Stream::buggify}, 2) == 0) return false;
  world().tell("buggify", site);
  return true;
}

void Saboteur::undo_later(Blow& blow, std::move_only_function<void()> undo) {
  constexpr unsigned kDoublings = 15;
  world().timeline.after(blow.dice.draw_time(Stream::detail, 1ms, kDoublings), std::move(undo));
}

void Saboteur::heal() {
  reset({});
  is_healed_ = true;
  World& here = world();
  here.links.lift_all();
  for (const auto& machine : here.machines) {
    machine->disk.set_free_space(Disk::kEndless);
    machine->set_drift(0);
    machine->resume();
    if (machine->state() != Machine::State::exited) machine->start();
  }
}

}  // namespace weft::sim
