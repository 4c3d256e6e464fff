#include "weft/props/examine.h"

#include <fmt/format.h>

#include "weft/props/campaign.h"
#include "weft/props/explorer.h"
#include "weft/props/witness.h"

namespace weft::props {
namespace {

// Follows a schedule for so many choices, and then a strategy.
class Detour final : public sim::Chooser {
 public:
  Detour(const Schedule& schedule, std::uint32_t choices, std::uint64_t seed)
      : steering_(schedule), walk_(seed), choices_(choices) {}

  sim::Candidate* pick(const sim::Decision& decision) override { return next().pick(decision); }
  std::uint32_t draw(sim::ChoiceKey key, std::uint32_t bound) override {
    return next().draw(key, bound);
  }
  std::optional<Fault> strike(sim::ChoiceKey key, Faults possible) override {
    return next().strike(key, possible);
  }
  std::uint32_t made() const { return made_; }

 private:
  // It leaves the schedule for a few choices only, since much of what follows may still apply.
  sim::Chooser& next() {
    const std::uint32_t number = made_++;
    return number >= choices_ && number - choices_ < length_ ? static_cast<Chooser&>(walk_)
                                                             : steering_;
  }

  Steering steering_;
  RandomWalk walk_;
  std::uint32_t choices_;
  std::uint32_t length_ = 1U << sim::scramble(choices_) % 8;
  std::uint32_t made_ = 0;
};

// The latest run of the sandbox, whatever chose it.
Token token_of_choices(const Examination& examination, Sandbox& sandbox, const Seed& seed,
                       std::vector<std::uint32_t> path = {}) {
  return {.property = examination.name_hash,
          .seed = {seed.value, seed.size, 0},
          .path = std::move(path),
          .schedule = sandbox.schedule()};
}

// The program may have changed, so it steers as far as it applies, and then looks nearby.
std::optional<Finding> retry(const Examination& examination, Token saved) {
  constexpr std::uint64_t kRunsNearby = 200;
  Sandbox sandbox(examination.subject.options);
  const rc::Shrinkable<Case> arguments = follow_path(examination.subject, saved);
  if (saved.seed.horizon != 0) saved.schedule = trace(sandbox, arguments, saved).schedule;
  std::uint32_t length = 0;
  const Sandbox::Verdict verdict = sandbox.run_batch(0, [&](std::uint64_t run) {
    if (run > kRunsNearby) return false;
    const std::uint64_t seed = sim::combine(saved.seed.value, run);
    Detour detour(saved.schedule, length == 0 ? UINT32_MAX : seed % length, seed);
    sandbox.execute(arguments.value(), detour);
    length = std::max(length, detour.made());
    return true;
  });
  if (!verdict.failure) return std::nullopt;
  return explain(examination, sandbox,
                 token_of_choices(examination, sandbox, saved.seed, saved.path), verdict,
                 verdict.attempt == 0 ? "failed as it was saved" : "failed near a saved failure");
}

Finding conclude(const Examination& examination, const Coverage& coverage) {
  Finding finding{.runs = coverage.runs};
  const std::string& test = examination.address.test;
  std::string unmet;
  for (const auto& [words, times] : coverage.claims) unmet += times == 0 ? "\n  " + words : "";
  if (!coverage.has_checked) {
    finding.report = test + " checked nothing: every run was discarded or skipped.";
  } else if (!unmet.empty()) {
    finding.report =
        fmt::format("{} passed {} runs, but in none of them did this sometimes() hold:{}", test,
                    finding.runs, unmet);
  }
  return finding;
}

Finding search_briefly(const Examination& examination, const Budget& budget) {
  Search search(examination.subject, budget);
  const Sandbox::Verdict verdict = search.run_from(0);
  if (!verdict.failure) {
    Coverage coverage = search.coverage();
    coverage.runs = verdict.attempt;
    return conclude(examination, coverage);
  }
  Finding finding = explain(examination, search.sandbox,
                            {.property = examination.name_hash, .seed = search.sandbox.seed()},
                            verdict, fmt::format("failed in run {}", verdict.attempt + 1));
  finding.runs = verdict.attempt + 1;
  return finding;
}

Finding search_at_length(const Examination& examination, const Budget& budget) {
  const auto [groups, coverage] = run_campaign(examination.subject, budget, examination.announce);
  examination.announce(fmt::format("Searched in {} processes, and found {} causes of failure:\n{}",
                                   budget.jobs, groups.size(), coverage.to_string()));
  if (groups.empty()) return conclude(examination, coverage);
  Finding all;
  for (const Group& group : groups) {
    Sandbox sandbox(examination.subject.options);
    const Finding one =
        explain(examination, sandbox, {.property = examination.name_hash, .seed = group.seed},
                {.failure = group.failure},
                fmt::format("failed in {} of {} runs", group.count, coverage.runs));
    all.report.empty() ? void(all = one) : void(all.report += "\n\n" + one.report);
  }
  all.runs = coverage.runs;
  return all;
}

Finding search_exhaustively(const Examination& examination, const Budget& budget) {
  const Subject& subject = examination.subject;
  const Exhaustive& limits = *subject.options.exhaustive;
  Sandbox sandbox(subject.options);
  Explorer explorer(limits, subject.options.step_limit);
  SeedSource seeds(budget.seed);
  std::uint64_t runs = 0;
  for (std::uint64_t index = 0; index < (subject.cases ? subject.options.runs : 1); ++index) {
    Seed seed;
    seeds.fill(index, seed);
    const Case test = generate(subject, seed).value();
    const Sandbox::Verdict verdict = sandbox.run_batch(0, [&](std::uint64_t run) {
      if (run == 0) explorer.restart();
      return explorer.next_path() && run < limits.most_runs &&
             (sandbox.execute(test, explorer, run == 0), true);
    });
    runs += verdict.attempt;
    if (verdict.failure) {
      Finding finding =
          explain(examination, sandbox, token_of_choices(examination, sandbox, seed), verdict,
                  fmt::format("failed in run {} of an exhaustive search", runs + 1));
      finding.runs = runs + 1;
      return finding;
    }
    if (!explorer.has_finished()) {
      return {.runs = runs,
              .report = fmt::format("The exhaustive search of {} did not finish in {} runs, none "
                                    "of which failed. Bound its "
                                    "preemptions, make it smaller, or raise most_runs.",
                                    examination.address.test, limits.most_runs)};
    }
  }
  examination.announce(fmt::format("The exhaustive search finished, in {} runs.", runs));
  Coverage coverage = sandbox.coverage();
  coverage.runs = runs;
  return conclude(examination, coverage);
}

}  // namespace

Finding examine(const Examination& examination, const Budget& budget) {
  for (const Token& saved : examination.saved) {
    if (std::optional<Finding> finding = retry(examination, saved)) return std::move(*finding);
  }
  if (examination.subject.options.exhaustive) return search_exhaustively(examination, budget);
  return budget.jobs == 0 ? search_briefly(examination, budget)
                          : search_at_length(examination, budget);
}

}  // namespace weft::props
