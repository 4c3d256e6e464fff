// Nodes in the simulated world, and what a test can do to them. All of it is for inside a property.
//
//   weft::Cluster cluster;
//   const weft::Node a = cluster.add("a", serve);
//   const weft::Node b = cluster.add("b", serve);
//   cluster.partition({a});
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "weft/runtime/fiber.h"
#include "weft/runtime/io.h"
#include "weft/sim/node_options.h"

namespace weft {
namespace sim {
class Machine;
}

// Names a machine, with its own process, address, clocks and disk, for the rest of the run. Each
// call that acts on it is a schedule point, after it has acted, and does nothing in a state where
// it makes no sense.
class Node {
 public:
  explicit Node(sim::Machine& machine) : machine_(&machine) {}
  bool operator==(const Node&) const = default;

  const std::string& name() const;
  // Other nodes reach it here, if it listens on this or on Address::any().
  Address address(std::uint16_t port, Address::Family family = Address::Family::v4) const;
  // Its process has neither exited nor died. It may be paused.
  bool is_up() const;

  // None of its code runs again, not even destructors. Its kernel closes its sockets, and keeps
  // what it wrote.
  void kill(Site site = Site::current()) const;
  // The same, but its peers hear nothing, and any of what it had not synced may be lost.
  void cut_power(Site site = Site::current()) const;
  // Calls its entry function in a new process, after killing the present one.
  void restart(Site site = Site::current()) const;
  void pause(Site site = Site::current()) const;
  void resume(Site site = Site::current()) const;
  // To its Signals, or else with the signal's default effect.
  void signal(int number, Site site = Site::current()) const;
  // Waits until it is not up. Fails with Error::cancelled or Error::timed_out.
  [[nodiscard]] Result<> join(Deadline deadline = {}, Site site = Site::current()) const;

  void reset_connections(Site site = Site::current()) const;
  void shift_wall_clock(Clock::duration by, Site site = Site::current()) const;
  // From -500,000 to 1,000,000. Both its clocks then run so much faster than the test's.
  void set_clock_drift(int parts_per_million, Site site = Site::current()) const;
  // How much more its files may grow.
  void set_free_space(std::uint64_t bytes, Site site = Site::current()) const;

  // Makes a fault strike it at the next chance, or after so many have passed, and then play out as
  // a random one would. For a kill or a pause, each of its steps is a chance; for a failed sync,
  // each sync. This is no schedule point.
  void inject(Fault fault, std::uint64_t chances_to_pass = 0, Site site = Site::current()) const;

  // Its disk, at once and without faults. Writing is durable, and makes the directories.
  [[nodiscard]] Result<std::string> read_file(std::string_view path) const;
  [[nodiscard]] Result<> write_file(std::string_view path, std::string_view text) const;

 private:
  friend class Cluster;

  sim::Machine* machine_;
};

// The caller's. The property's body has one too, named "test", which cannot be stopped.
Node this_node();

// Owns nodes, and kills them for good when it is destroyed. So declare it after whatever they use.
class Cluster {
 public:
  using Nodes = std::vector<Node>;

  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  // `entry` is the main fiber of the node's own Runtime, and its return ends the process. This is
  // no schedule point, so nodes that are added in a row can find each other from the start.
  Node add(NodeOptions options, std::function<void()> entry, Site site = Site::current());
  template <std::convertible_to<std::string_view> Name>
  Node add(const Name& name, std::function<void()> entry, Site site = Site::current()) {
    return add({.name = std::string(name)}, std::move(entry), site);
  }

  // In the order in which they were added.
  const Nodes& nodes() const { return nodes_; }

  // Packets between `side` and the cluster's other nodes are lost. The test still reaches all.
  void partition(const Nodes& side, Site site = Site::current()) const;
  // The same between any two groups, which may hold this_node().
  static void partition(const Nodes& side, const Nodes& other, Site site = Site::current());
  static void partition_one_way(const Nodes& from, const Nodes& to, Site site = Site::current());
  // Packets between the groups wait, both ways.
  static void hold(const Nodes& side, const Nodes& other, Site site = Site::current());
  // Ends every partition and hold. TCP notices at its next retransmission.
  static void reconnect(Site site = Site::current());

 private:
  static std::vector<bool> group_of(const Nodes& nodes);

  Nodes nodes_;
  detail::Scheduler* scheduler_;
};

// Ends the faults: no more strike at random, buggify() is false, links are mended, clocks stop
// drifting, disks have room, and nodes that were paused or died run again. What was lost or
// corrupted stays so.
void heal(Site site = Site::current());

// Calls `has_happened` again and again until it is true. The run fails if that takes longer than
// `limit`, even while it blocks.
void expect_within(Clock::duration limit, const std::function<bool()>& has_happened,
                   Site site = Site::current());

// The time since the run began, which is the same on every node and never drifts.
Clock::duration simulated_time();

}  // namespace weft
