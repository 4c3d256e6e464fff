#include "weft/examples/kv/tests/trial.h"
#include "weft/props/property.h"

namespace kv {
namespace {

WEFT_PROPERTY(Store, ThreeMembersSurviveFaults, (const std::vector<Step>& steps, bool has_blackout),
              .runs = 300, .faults = kFaults) {
  const Sightings seen = run_trial(3, steps, has_blackout);
  weft::sometimes(seen.leaders.size() > 2, "leaders are elected again and again");
  weft::sometimes(seen.has_sent_a_snapshot, "a follower gets a snapshot");
  weft::sometimes(seen.has_recovered_a_torn_tail, "a torn tail is recovered");
}

WEFT_PROPERTY(Store, FiveMembersSurviveFaults, (const std::vector<Step>& steps, bool has_blackout),
              .runs = 30, .faults = kFaults) {
  run_trial(5, steps, has_blackout);
}

WEFT_PROPERTY(Store, OneMemberSurvivesFaults, (const std::vector<Step>& steps, bool has_blackout),
              .runs = 100, .faults = kFaults) {
  run_trial(1, steps, has_blackout);
}

}  // namespace
}  // namespace kv
