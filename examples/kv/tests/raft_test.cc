// What only a large store shows, and the trials' never is.
#include "weft/examples/kv/raft.h"

#include "weft/props/property.h"

namespace kv {
namespace {

using namespace std::chrono_literals;

WEFT_PROPERTY(Raft, AFollowerWaitsForALeaderWithALargeSnapshotToSend, (), .runs = 1) {
  const Settings settings{.peers = {"a:1", "b:1", "c:1"}};
  Raft raft(settings);
  raft.restore({.snapshot = Snapshot()});
  raft.receive({.from = 1, .term = 1, .body = Append{.store_bytes = 300'000'000}});
  EXPECT_GT(raft.advance().time(), weft::Clock::now() + 6s);
}

struct Peek : Raft {
  using Raft::commits_by_count;
  using Raft::Raft;
};

WEFT_PROPERTY(Raft, ASnapshotKeepsFewLargeEntries, (), .runs = 1) {
  const Settings settings{.spare_bytes = 2500};
  Peek raft(settings);
  raft.restore({.snapshot = Snapshot()});
  Index last = 0;
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 10; ++i)
      last = raft.propose(encode(Command{"SET", "a", std::string(1000, 'x')})).index;
    raft.begin_save(true);
    raft.end_save();
    for (std::string replies; round == 0 && raft.apply_next(replies);) {
    }
  }
  EXPECT_TRUE(raft.commits_by_count(last - 11));
  EXPECT_THROW(raft.commits_by_count(last - 13), std::out_of_range);
}

}  // namespace
}  // namespace kv
