// A simulated node: what lasts from one of its processes to the next, and what ends them.
#pragma once

#include <functional>

#include "weft/runtime/fiber/record.h"
#include "weft/sim/disk/disk.h"
#include "weft/sim/network/host.h"
#include "weft/sim/node_clock.h"
#include "weft/sim/node_options.h"
#include "weft/sim/process.h"

namespace weft::sim {

class Machine {
 public:
  enum class State : std::uint8_t { running, paused, killed, powerless, exited, retired };

  // Number 0 is the test's own, whose process is the property's body.
  Machine(std::size_t number, NodeOptions its_options, std::function<void()> entry);

  State state() const { return state_; }
  bool is_up() const { return state_ <= State::paused; }
  bool has_power() const { return state_ != State::powerless; }
  // Changes with the state, and when the test insists on it, so that a timer can tell whether it
  // still applies.
  std::uint32_t epoch() const { return epoch_; }
  // The latest.
  Process& process() const { return *process_; }
  void adopt(Process& first);

  // Each does nothing in a state where it makes no sense. The caller may be one of the node's
  // threads: it then stops at its next schedule point.
  void start();
  void kill();
  void cut_power();
  void pause();
  void resume();
  // For good.
  void retire();
  void signal(int number);
  void set_drift(int parts_per_million);
  void reset_connections() const;

  std::size_t index;
  NodeOptions options;
  Dice dice;
  NodeClock clock;
  Host host;
  Disk disk;
  std::vector<detail::WakeTicket> awaiting_end;

 private:
  void run_process();
  void run_on_fiber(const std::function<void()>& entry) const;
  void end_process(State state);
  void enter(State state);
  void drop_connections();

  std::function<void()> entry_;
  Process* process_ = nullptr;
  std::vector<int> held_signals_;  // While it is paused.
  State state_ = State::powerless;
  std::uint32_t epoch_ = 0;
  std::uint32_t lives_ = 0;
};

}  // namespace weft::sim
