// Prints `name found trials mean_schedules shrunk_departures` for each specimen. The means are over
// the trials that found it, and count every run of the search.
#include <regex>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "weft/tests/zoo/subject.h"

namespace weft::zoo {
namespace {

struct Request {
  std::string pattern;
  std::uint64_t trials = 20;
  std::uint64_t first_seed = 1;
  std::optional<props::Method> method;
  std::uint64_t twin_runs = 0;
  bool skips_shrinking = false;
};

bool report_on_twin(const Specimen& specimen, const Request& request) {
  const props::Subject subject = subject_of(specimen, Version::fixed);
  const props::Finding finding =
      props::examine({subject}, {.seed = request.first_seed, .most_runs = request.twin_runs});
  fmt::print("{} {} runs {}\n", specimen.name, finding.runs,
             finding.report.empty() ? "clean" : finding.report);
  return finding.report.empty();
}

props::Finding search_only(const props::Subject& subject, const props::Budget& budget) {
  const props::Sandbox::Verdict verdict = props::Search(subject, budget).run_from(0);
  return {.runs = verdict.attempt + 1, .run = {.failure = verdict.failure}};
}

bool report_on(const Specimen& specimen, const Request& request) {
  const props::Subject subject = subject_of(specimen, Version::buggy);
  double found = 0;
  double runs = 0;
  double departures = 0;
  for (std::uint64_t trial = 0; trial < request.trials; ++trial) {
    const props::Budget budget{.seed = sim::scramble(request.first_seed + trial),
                               .most_runs = most_runs_for(specimen),
                               .only_method = request.method};
    const props::Finding finding =
        request.skips_shrinking ? search_only(subject, budget) : props::examine({subject}, budget);
    if (!finding.run.failure) continue;
    if (!finding.run.failure->message.contains(specimen.symptom)) {
      fmt::print(stderr, "{} fails in another way: {}\n", specimen.name,
                 finding.run.failure->message);
      return false;
    }
    ++found;
    runs += static_cast<double>(finding.runs);
    departures += static_cast<double>(finding.run.schedule.size());
  }
  fmt::print("{} {} {} {:.1f} {:.1f}\n", specimen.name, found, request.trials,
             runs / std::max(found, 1.0), departures / std::max(found, 1.0));
  return true;
}

}  // namespace
}  // namespace weft::zoo

int main(int argc, char** argv) try {
  using namespace weft::zoo;
  using weft::props::Method;
  Request request;
  CLI::App app("Searches for each bug of the zoo.");
  app.add_option("PATTERN", request.pattern, "Only the specimens whose names match");
  app.add_option("--trials", request.trials, "How many seeds");
  app.add_option("--seed", request.first_seed, "The first of them");
  const std::map<std::string, Method> methods = {{"random", Method::random_walk},
                                                 {"pct", Method::pct},
                                                 {"pos", Method::pos},
                                                 {"surw", Method::surw}};
  app.add_option("--method", request.method, "One strategy, in place of the default search")
      ->transform(CLI::CheckedTransformer(methods, CLI::ignore_case));
  app.add_flag("--no-shrink", request.skips_shrinking, "The last column is then 0");
  app.add_option("--twins", request.twin_runs, "Run each fixed twin so many times instead");
  CLI11_PARSE(app, argc, argv);
  bool is_sound = true;
  for (const Specimen& specimen : specimens()) {
    if (!std::regex_search(specimen.name, std::regex(request.pattern))) continue;
    is_sound &=
        request.twin_runs != 0 ? report_on_twin(specimen, request) : report_on(specimen, request);
    std::fflush(stdout);
  }
  return is_sound ? 0 : 1;
} catch (const std::exception& exception) {
  std::puts(exception.what());
  return 1;
}
