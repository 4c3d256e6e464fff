// One run of a cluster under a workload and the property's faults, with every check.
#pragma once

#include <map>
#include <memory>

#include "weft/examples/kv/kv.h"
#include "weft/examples/kv/tests/workload.h"
#include "weft/props/cluster.h"

namespace kv {

using enum weft::Fault;
inline constexpr weft::Faults kFaults =
    partition | one_way_partition | held_link | connection_reset | pause | clock_skew |
    clock_step_back | clock_drift | kill | power_loss | disk_error | disk_full | sync_failure;

// What the members have been seen to do. It is the test's memory, so it outlives their crashes.
struct Sightings {
  std::map<Index, Entry> committed;
  std::map<MemberId, Index> applied;
  std::map<Term, MemberId> leaders;
  std::map<std::pair<Term, MemberId>, MemberId> votes;
  bool has_sent_a_snapshot = false;
  bool has_recovered_a_torn_tail = false;
};

// Checks Raft's own promises, which a bug breaks long before a client can tell.
class WatchedRaft : public Raft {
 public:
  WatchedRaft(const Settings& settings, Sightings& seen)
      : Raft(settings), id_(settings.id), seen_(seen) {}

  void receive(Message message) override;
  std::vector<Message> take_messages() override;

 protected:
  void execute(Index index, const Entry& entry, std::string& out) override;

 private:
  MemberId id_;
  Sightings& seen_;
};

class WatchedLog : public LogFile {
 public:
  WatchedLog(const Settings& settings, Sightings& seen) : LogFile(settings), seen_(seen) {}

  Recovered recover() override;

 private:
  Sightings& seen_;
};

template <class SomeRaft = WatchedRaft, class SomeLog = WatchedLog>
void serve_watched(const Settings& settings, Sightings& seen) {
  SomeRaft raft(settings, seen);
  SomeLog log(settings, seen);
  serve(settings, raft, log);
}

// The clients take their steps; the faults heal; every member loses power, if `has_blackout`; and
// the keys are read. The run fails unless the cluster is soon at work again, every member catches
// up, and the whole history is linearizable.
Sightings run_trial(std::size_t members, const std::vector<Step>& steps, bool has_blackout,
                    void (*entry)(const Settings&, Sightings&) = serve_watched<>);

}  // namespace kv
