// How each fault that can strike at any step plays out, and how it ends.
#include <algorithm>

#include <fmt/chrono.h>

#include "weft/runtime/fiber/park.h"
#include "weft/runtime/fiber/record_pool.h"
#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

void stop_for_a_while(Blow& blow, Machine& victim) {
  world().tell(fmt::format(
      "{} {}", blow.fault == Fault::power_loss ? "cut the power of" : name_of(blow.fault),
      victim.options.name));
  if (blow.fault == Fault::kill) victim.kill();
  if (blow.fault == Fault::power_loss) victim.cut_power();
  if (blow.fault == Fault::pause) victim.pause();
  Saboteur::undo_later(blow, [&victim, epoch = victim.epoch()] {
    if (victim.epoch() != epoch) return;
    world().tell((victim.is_up() ? "resume " : "restart ") + victim.options.name);
    victim.is_up() ? victim.resume() : victim.start();
  });
}

// By default the victim is alone on its side, and among several nodes the test is on neither.
void block_for_a_while(Blow& blow, const Machine& victim) {
  World& here = world();
  const std::size_t count = here.machines.size();
  if (count == 1) return;
  const bool is_held = blow.fault == Fault::held_link;
  Group near(count);
  Group far(count);
  near[victim.index] = true;
  const auto is_exposed = [&](std::size_t index) {
    return index != victim.index && here.machines[index]->options.faults.contains(blow.fault);
  };
  // Alone; or two groups; or one link, which leaves a way round.
  const unsigned shape = is_held ? 2 : blow.dice.roll(3);
  const std::size_t opposite =
      (victim.index + 1 + blow.dice.roll(shape == 0 ? 1 : count - 1)) % count;
  for (std::size_t index = 0; index < count; ++index) {
    if (!is_exposed(index) || (shape == 2 && index != opposite)) continue;
    (shape == 1 && index != opposite && blow.dice.roll(2) != 0 ? near : far)[index] = true;
  }
  // Clients that still reach both sides are the ones who can see them disagree.
  if (shape != 2 && count > 2 && victim.index != 0 && blow.dice.roll(2) == 0)
    near[0] = far[0] = false;
  const bool is_two_way = blow.fault != Fault::one_way_partition;
  if (!is_two_way && blow.dice.roll(2) != 0) near.swap(far);
  Links::Blockage blockage{is_held ? Passage::held : Passage::cut, near, far, is_two_way};
  const std::string words = describe(blockage);
  here.tell(words);
  Saboteur::undo_later(blow, [words, number = here.links.block(std::move(blockage))] {
    if (!world().links.is_blocking(number)) return;
    world().tell("lift " + words);
    world().links.lift(number);
  });
}

void upset_clock(Blow& blow, Machine& victim) {
  if (blow.fault == Fault::clock_drift) {
    constexpr std::array kPartsPerMillion = {100, -100, 1000, -1000, 10'000, -10'000};
    const int drift = kPartsPerMillion.at(blow.dice.roll(kPartsPerMillion.size()));
    world().tell(fmt::format("drift the clocks of {} by {} ppm", victim.options.name, drift));
    return victim.set_drift(drift);
  }
  constexpr unsigned kDoublings = 23;
  const auto by = std::chrono::duration_cast<std::chrono::milliseconds>(
                      blow.dice.draw_time(Stream::detail, 1ms, kDoublings)) *
                  (blow.fault == Fault::clock_skew ? 1 : -1);
  world().tell(fmt::format("shift the wall clock of {} by {}", victim.options.name, by));
  victim.clock.shift_wall(by);
}

// The one at work, or any that is parked, except a main fiber and Weft's own.
void cancel_a_fiber(Blow& blow, const Machine& machine) {
  const detail::Task* running = world().dispatcher.current().state->fiber;
  std::vector<detail::FiberRecord*> victims;
  for (const Pool* pool : machine.process().pools) {
    std::ranges::copy_if(detail::records_of(static_cast<detail::Scheduler&>(*pool->crew)),
                         std::back_inserter(victims), [&](const detail::FiberRecord* fiber) {
                           return (fiber == running || fiber->is_parked()) && !fiber->has_ended() &&
                                  !fiber->frame->is_wefts_own;
                         });
  }
  if (victims.empty()) return;
  std::ranges::sort(victims, {}, [&](const detail::FiberRecord* fiber) {
    return fiber == running ? 0 : fiber->tag;
  });
  detail::FiberRecord& victim = *victims[blow.dice.roll(victims.size())];
  world().tell("cancel " + world().traced_name_of(static_cast<detail::Task*>(&victim)));
  detail::cancel(victim);
}

}  // namespace

void bring_about(Blow& blow, Machine& victim) {
  if (blow.fault <= Fault::pause) return stop_for_a_while(blow, victim);
  if (blow.fault <= Fault::held_link) return block_for_a_while(blow, victim);
  blow.fault == Fault::fiber_cancel ? cancel_a_fiber(blow, victim) : upset_clock(blow, victim);
}

}  // namespace weft::sim
