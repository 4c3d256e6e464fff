#include "weft/props/cluster.h"
#include "weft/props/examine.h"
#include "weft/props/property.h"
#include "weft/sim/simulation.h"
#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

void expect_failure(sim::FailureKind kind, const std::string& words, const Body& program) {
  const props::Subject subject = props::make_subject(program, {.own_runtime = true});
  const props::Failure failure =
      props::examine({subject}, {.most_runs = 1}).run.failure.value_or(props::Failure());
  EXPECT_EQ(failure.kind, kind);
  EXPECT_THAT(failure.message, HasSubstr(words));
}

}  // namespace

void run_program(const Body& program, Weight weight) {
  const bool is_light = weight == Weight::light;
  check(program, {.runs = is_light ? 100U : 2U, .own_runtime = true, .step_limit = 10'000'000});
  if (is_light) check(program, {.runs = 30, .grain = Grain::internals, .own_runtime = true});
}

void raise_signal(int number) { this_node().signal(number); }

void expect_trap(const std::string& words, const Body& program) {
  expect_failure(sim::FailureKind::trap, words, program);
}

void expect_report(const std::string& words, const Body& program) {
  expect_failure(sim::FailureKind::exception, words, program);
}

}  // namespace weft::conformance
