// The simulator, with no faults, must give what the kernel gives.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "weft/props/rapidcheck.h"
#include "weft/props/seeded_strategy.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/tests/differential/script.h"
#include "weft/tests/support/process.h"

namespace weft::differential {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

#if defined(WEFT_ASAN) || defined(WEFT_TSAN)
constexpr int kScriptsOfEachSubject = 250;
#else
constexpr int kScriptsOfEachSubject = 2500;
#endif

class Aborter final : public sim::Listener {
  void on_event(const sim::Event& /*event*/) override {}
  void on_failure(sim::FailureKind /*kind*/, std::string_view message, Site /*site*/) override {
    fmt::print(stderr, "{}\n", message);
    std::abort();
  }
};

Lines in_simulator(const Script& script, std::uint64_t seed) {
  static std::vector<sim::Departure> room(100'000);
  props::SeededStrategy strategy({.value = seed, .horizon = 100});
  Aborter listener;
  sim::Record record{.departures = room};
  Lines lines;
  sim::simulate({strategy.get(), listener, record}, [&] {
    Runtime()
        .run([&] { lines = perform(script, {.address = Address::loopback(1), .pause = 50ms}); })
        .value();
  });
  return lines;
}

// Told which steps will finish, the kernel can take its time over those.
Lines on_kernel(Process& kernel, const Script& script, const Lines& expected) {
  std::string request = std::to_string(static_cast<int>(script.subject));
  for (std::size_t i = 0; i < script.steps.size(); ++i) {
    request +=
        fmt::format(" {} {:d}", fmt::join(script.steps[i], " "), !expected[i].contains(kWouldWait));
  }
  kernel.write(request + '\n');
  Lines lines(script.steps.size());
  for (std::string& line : lines) {
    line = kernel.read_line();
    if (!line.empty()) line.pop_back();
  }
  return lines;
}

class Differential : public testing::TestWithParam<Subject> {};

TEST_P(Differential, TheSimulatorAgreesWithTheKernel) {
  Process kernel({"tests/differential/on_kernel"}, {"TEST_TMPDIR=" + testing::TempDir()});
  if (const std::string greeting = kernel.read_line(); greeting != "ready\n") {
    ASSERT_TRUE(greeting.contains("io_uring was refused")) << greeting;
    GTEST_SKIP() << greeting;
  }
  const auto property = [&] {
    const auto step = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<Step>());
    const Script script{GetParam(),
                        *rc::gen::scale(0.4, rc::gen::container<std::vector<Step>>(step))};
    const Lines simulated =
        in_simulator(script, *rc::gen::noShrink(rc::gen::arbitrary<std::uint64_t>()));
    const Lines real = on_kernel(kernel, script, simulated);
    for (std::size_t i = 0; i < real.size(); ++i) {
      RC_LOG() << real[i] << (real[i] == simulated[i] ? "" : "   SIMULATED: " + simulated[i])
               << '\n';
    }
    RC_ASSERT(std::ranges::equal(real, simulated));
  };
  rc::detail::TestParams parameters;
  // Fixed, unless the test is run with --gtest_shuffle.
  parameters.seed = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  parameters.maxSuccess = kScriptsOfEachSubject;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

INSTANTIATE_TEST_SUITE_P(Subjects, Differential,
                         testing::Values(Subject::tcp, Subject::unix_stream, Subject::udp,
                                         Subject::files));

}  // namespace
}  // namespace weft::differential
