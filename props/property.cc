// Where the harness meets GoogleTest and Bazel.
#include "weft/props/property.h"

#include <sched.h>

#include <cstdio>
#include <cstdlib>
#include <limits>

#include <fmt/core.h>

#include "weft/props/artifacts.h"
#include "weft/props/examine.h"
#include "weft/props/saved_failure.h"
#include "weft/props/settings.h"
#include "weft/sim/random.h"

namespace weft::props {
namespace {

using std::chrono::steady_clock;

void print_now(const std::string& line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

const std::vector<std::string>& all_tests() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
    for (int i = 0; i < tests.total_test_suite_count(); ++i) {
      const testing::TestSuite& suite = *tests.GetTestSuite(i);
      for (int j = 0; j < suite.total_test_count(); ++j)
        all.push_back(fmt::format("{}.{}", suite.name(), suite.GetTestInfo(j)->name()));
    }
    return all;
  }();
  return names;
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// What the properties of one test program share.
class Session final : public testing::EmptyTestEventListener {
 public:
  static Session& get() {
    static Session* const session = [] {
      auto* made = new Session;  // GoogleTest owns it.
      testing::UnitTest::GetInstance()->listeners().Append(made);
      return made;
    }();
    return *session;
  }

  void check(const Subject& subject, Site site) {
    const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
    if (test == nullptr) detail::trap("weft::check() is only for a GoogleTest case", site);
    // Unlike FAIL(), GTEST_FAIL_AT does not return.
    const auto refuse = [site](const std::string& cause) {
      GTEST_FAIL_AT(site.file_name(), static_cast<int>(site.line())) << cause;
    };
    if (!settings_) return refuse(settings_.error());
    const std::string name = fmt::format("{}.{}", test->test_suite_name(), test->name());
    const std::uint64_t name_hash = hash_of_property(name, checks_in_test_++);
    Examination examination{
        subject,
        {settings_->target, program_invocation_name, name, settings_->is_in_weft},
        static_cast<std::uint32_t>(name_hash),
        print_now};

    Finding finding;
    if (const std::optional<Token>& token = settings_->replay) {
      if (token->property != examination.name_hash) {
        GTEST_SKIP() << "WEFT_REPLAY is for another property";
      }
      has_replayed_ = true;
      finding = replay(examination, *token, settings_->stop_at);
      if (finding.run.failure)
        print_now(
            write_artifacts(finding, examination.address, site.file_name(), settings_->outputs));
    } else {
      const auto saved = load_saved_failures(site.file_name(), all_tests());
      if (!saved) return refuse(saved.error());
      for (const SavedFailure& each : *saved) {
        if (each.token.property == examination.name_hash) examination.saved.push_back(each.token);
      }
      finding = examine(examination, budget_for(subject.options, name_hash));
      if (settings_->runs || settings_->time) print_now(fmt::format("Made {} runs.", finding.runs));
      testing::Test::RecordProperty("runs", std::to_string(finding.runs));
    }
    if (!finding.report.empty()) {
      GTEST_MESSAGE_AT_(site.file_name(), static_cast<int>(site.line()), finding.report.c_str(),
                        testing::TestPartResult::kNonFatalFailure);
    }
  }

 private:
  // In a long search each shard runs every property, with seeds of its own.
  Session() {
    if (!settings_ || !settings_->is_long()) return;
    // NOLINTBEGIN(concurrency-mt-unsafe): this is before main().
    unsetenv("GTEST_TOTAL_SHARDS");
    unsetenv("GTEST_SHARD_INDEX");
    // NOLINTEND(concurrency-mt-unsafe)
  }

  void OnTestProgramStart(const testing::UnitTest& /*tests*/) override {
    if (settings_ && settings_->seed_is_random) {
      print_now(fmt::format("Searching with WEFT_SEED={}", settings_->seed));
    }
  }

  void OnTestStart(const testing::TestInfo& /*test*/) override {
    ++tests_started_;
    checks_in_test_ = 0;
  }

  // Here, because no other hook runs when a filter matches nothing.
  void OnTestProgramEnd(const testing::UnitTest& tests) override {
    if (!settings_ && tests.Passed()) {
      print_now(settings_.error());
    } else if (settings_ && settings_->replay && !has_replayed_) {
      print_now(
          "WEFT_REPLAY matches no property that ran. Use the whole command that was printed with "
          "it.");
    } else {
      return;
    }
    std::_Exit(EXIT_FAILURE);
  }

  Budget budget_for(const PropertyOptions& options, std::uint64_t name_hash) const {
    const Settings& settings = settings_.value();
    Budget budget{.seed =
                      sim::combine(sim::combine(name_hash, settings.seed), settings.repetition)};
    budget.most_runs = settings.runs.value_or(
        settings.time ? std::numeric_limits<std::uint64_t>::max() : options.runs);
    if (settings.is_long()) {
      budget.jobs = settings.jobs.value_or(usable_cores());
      if (settings.shard != 0) budget.seed = sim::combine(~budget.seed, settings.shard);
    }
    // The clock may cut short only what the settings have added.
    budget.least_runs = std::min(options.runs, budget.most_runs);
    const steady_clock::time_point now = steady_clock::now();
    std::optional<std::chrono::duration<double>> time = settings.time;
    if (settings.timeout) {
      // Leaves a share for each test to come, and some for shrinking.
      constexpr double kUsable = 0.8;
      const int tests_left =
          std::max(testing::UnitTest::GetInstance()->test_to_run_count() - tests_started_ + 1, 1);
      const std::chrono::duration<double> share =
          (*settings.timeout * kUsable - (now - start_)) / tests_left;
      time = std::min(time.value_or(share), share);
    }
    if (time) budget.end = now + std::chrono::duration_cast<steady_clock::duration>(*time);
    return budget;
  }

  std::expected<Settings, std::string> settings_ = Settings::parse(process_environment());
  steady_clock::time_point start_ = steady_clock::now();
  int tests_started_ = 0;
  unsigned checks_in_test_ = 0;
  bool has_replayed_ = false;
};

// Before main(), so that it hears of every test.
[[maybe_unused]] const Session& registered = Session::get();

}  // namespace

void check_subject(const Subject& subject, Site site) { Session::get().check(subject, site); }

}  // namespace weft::props
