#include "weft/props/campaign.h"

#include <deque>
#include <thread>

#include <fmt/core.h>

#include "weft/sim/random.h"

namespace weft::props {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::size_t kMostGroups = 8;
// Each failure costs a process, and so many say all that there is to say.
constexpr std::uint64_t kMostFailures = 200;
constexpr steady_clock::duration kTellEvery = 10s;

bool share_a_cause(const Failure& a, const Failure& b) {
  return a.is_reproduced_by(b) || b.is_reproduced_by(a);
}

// One process's search, and its failures in shared memory.
class Job {
 public:
  Job(const Subject& subject, const Budget& budget)
      : search_(subject, budget), child_([this] { work(); }) {}

  bool has_ended() { return child_.has_ended(); }
  std::uint64_t runs() const { return search_.sandbox.runs(); }
  std::uint64_t failures() const { return std::atomic_ref(log().failures).load(); }

  // Once it has ended.
  void add_to(Harvest& harvest) const {
    Coverage coverage = search_.coverage();
    coverage.runs = log().runs;
    harvest.coverage += coverage;
    if (!log().is_complete) throw std::runtime_error("a process of the long search has died");
    for (const Entry& entry : std::span(log().groups).first(log().group_count)) {
      const Failure failure = entry.failure();
      const auto known = std::ranges::find_if(
          harvest.groups, [&](const Group& each) { return share_a_cause(each.failure, failure); });
      (known != harvest.groups.end() ? *known : harvest.groups.emplace_back(failure, entry.seed))
          .count += entry.count;
    }
  }

 private:
  struct Entry {
    Failure failure() const { return {kind, message.str(), site.str()}; }

    sim::FailureKind kind;
    Text<8192> message;
    Text<256> site;
    Seed seed;
    std::uint64_t count;
  };

  struct Log {
    std::uint64_t runs;
    std::uint64_t failures;
    bool is_complete;
    std::size_t group_count;
    std::array<Entry, kMostGroups> groups;
  };

  Log& log() const { return memory_.as<Log>().front(); }

  void work() {
    Log& own = log();
    while (own.failures < kMostFailures && own.group_count < kMostGroups) {
      const Sandbox::Verdict verdict = search_.run_from(own.runs);
      own.runs = verdict.attempt;
      if (!verdict.failure) break;
      ++own.runs;
      ++std::atomic_ref(own.failures);
      const auto known = std::span(own.groups).first(own.group_count);
      const auto same = std::ranges::find_if(known, [&](const Entry& each) {
        return share_a_cause(each.failure(), *verdict.failure);
      });
      Entry& entry = own.groups.at(same - known.begin());
      if (entry.count++ != 0) continue;
      ++own.group_count;
      entry.kind = verdict.failure->kind;
      entry.message.assign(verdict.failure->message);
      entry.site.assign(verdict.failure->site);
      entry.seed = search_.sandbox.seed();
    }
    own.is_complete = true;
  }

  SharedMemory memory_{sizeof(Log)};
  Search search_;
  BackgroundChild child_;
};

}  // namespace

Harvest run_campaign(const Subject& subject, const Budget& budget,
                     const std::function<void(const std::string&)>& tell) {
  std::deque<Job> jobs;
  for (unsigned i = 0; i < budget.jobs; ++i) {
    Budget share = budget;
    share.most_runs = budget.most_runs / budget.jobs + (i < budget.most_runs % budget.jobs ? 1 : 0);
    // The first repeats the default search, and goes on from there.
    if (i != 0) {
      share.seed = sim::combine(budget.seed, i);
      share.least_runs = 0;
    }
    jobs.emplace_back(subject, share);
  }

  const steady_clock::time_point start = steady_clock::now();
  for (steady_clock::time_point next = start + kTellEvery;
       !std::ranges::all_of(jobs, &Job::has_ended); std::this_thread::sleep_for(10ms)) {
    if (steady_clock::now() < next) continue;
    std::uint64_t runs = 0;
    std::uint64_t failures = 0;
    for (const Job& job : jobs) {
      runs += job.runs();
      failures += job.failures();
    }
    tell(fmt::format("After {} s: {} runs, {} failed.", (next - start) / 1s, runs, failures));
    next += kTellEvery;
  }

  Harvest harvest;
  for (const Job& job : jobs) job.add_to(harvest);
  std::ranges::sort(harvest.groups, std::greater(), &Group::count);
  return harvest;
}

}  // namespace weft::props
