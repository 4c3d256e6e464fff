// What lies between the nodes: routes, names, latency, partitions and held links.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "weft/runtime/platform/operation.h"
#include "weft/sim/dice.h"

namespace weft::sim {

class Machine;

struct Route {
  Machine* machine;
  Address source;  // With no port.
  Address target;  // Never a wildcard.
};

// Nothing if no node has the address.
std::optional<Route> find_route(Machine& from, const Address& to);
bool can_bind(Machine& machine, const Address& address);
Clock::duration draw_latency(Dice& dice, const Machine& from, const Machine& to);

// Completes the operation a little later.
void look_up(detail::Operation& operation);

enum class Passage : std::uint8_t { open, held, cut };

// For each node's number, whether it is one of the group. Those past its end are not.
using Group = std::vector<bool>;

class Links {
 public:
  struct Blockage {
    Passage effect;
    Group from;
    Group to;
    bool is_two_way = true;
  };

  void reset();

  Passage passage(const Machine& from, const Machine& to) const;
  // For a packet that is held: it is called when that may have changed, in the order of these
  // calls.
  void await_release(std::move_only_function<void()> retry) { held_.push_back(std::move(retry)); }

  // Returns a number for lift().
  std::uint64_t block(Blockage blockage);
  bool is_blocking(std::uint64_t number) const { return blockages_.contains(number); }
  void lift(std::uint64_t number);
  void lift_all();
  // Some passage has closed.
  static void unsettle();

 private:
  void release();

  std::map<std::uint64_t, Blockage> blockages_;
  std::uint64_t blockages_made_ = 0;
  std::vector<std::move_only_function<void()>> held_;
};

// Such as "partition a b | c".
std::string describe(const Links::Blockage& blockage);

}  // namespace weft::sim
