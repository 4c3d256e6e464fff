// Five classic bugs, each planted in a subclass. Every property here fails, to show its story.
#include "weft/examples/kv/require.h"
#include "weft/examples/kv/tests/trial.h"
#include "weft/props/property.h"

namespace kv {
namespace {

// Only snapshots are synced.
struct UnsyncedLog : WatchedLog {
  using WatchedLog::WatchedLog;

  weft::Result<weft::File> open_for_durable_writes(const std::string& path,
                                                   bool is_direct) override {
    return weft::File::open(path, {.write = true, .direct = is_direct});
  }
};

struct NoDirectorySyncLog : WatchedLog {
  using WatchedLog::WatchedLog;

  void replace_durably(const std::string& path, weft::Bytes contents) override {
    const weft::FileOptions options{.create = true, .truncate = true, .sync_writes = true};
    require(require(weft::File::open(path + ".new", options), "open", path).append(contents),
            "write", path);
    require(weft::rename_file(path + ".new", path), "rename", path);
  }
};

struct ForgetfulRaft : WatchedRaft {
  using WatchedRaft::WatchedRaft;

  std::optional<Changes> begin_save(bool with_snapshot) override {
    std::optional<Changes> changes = WatchedRaft::begin_save(with_snapshot);
    if (changes) changes->vote.reset();
    return changes;
  }
};

struct SelfAssuredRaft : WatchedRaft {
  using WatchedRaft::WatchedRaft;

  bool may_answer(const Read& read) const override { return has_applied(read.index); }
};

struct CountingRaft : WatchedRaft {
  using WatchedRaft::WatchedRaft;

  bool commits_by_count(Index /*index*/) const override { return true; }
};

template <class SomeRaft, class SomeLog>
void check_with() {
  const auto trial = [](const std::vector<Step>& steps, bool has_blackout) {
    run_trial(3, steps, has_blackout, serve_watched<SomeRaft, SomeLog>);
  };
  weft::check(trial, {.runs = 100'000, .faults = kFaults});
}

TEST(PlantedBug, AcknowledgingBeforeTheSync) { check_with<WatchedRaft, UnsyncedLog>(); }
TEST(PlantedBug, NoDirectorySync) { check_with<WatchedRaft, NoDirectorySyncLog>(); }
TEST(PlantedBug, AVoteNotSaved) { check_with<ForgetfulRaft, WatchedLog>(); }
TEST(PlantedBug, AStaleLeadersRead) { check_with<SelfAssuredRaft, WatchedLog>(); }
TEST(PlantedBug, CommittingAnEarlierTermByCount) { check_with<CountingRaft, WatchedLog>(); }

}  // namespace
}  // namespace kv
