#include "weft/props/examine.h"

#include <fmt/format.h>

#include "weft/props/shrink.h"
#include "weft/props/strategies.h"

namespace weft::props {
namespace {

// A shell takes no longer word.
constexpr std::size_t kLongestToken = 100'000;
// A search's report fits a screen. Whoever replays wants the whole story.
constexpr std::size_t kEventsOnAScreen = 16;
constexpr std::size_t kEventsInAReplay = 500;

std::uint32_t hash_arguments(const std::vector<std::string>& arguments) {
  return sim::hash_text(fmt::format("{}", fmt::join(arguments, "\n"))) >> 48U;
}

TracedRun trace(Sandbox& sandbox, const rc::Shrinkable<Case>& arguments, const Token& token) {
  if (token.seed.horizon != 0) return sandbox.trace(arguments, SeededStrategy(token.seed).get());
  Steering steering(token.schedule);
  return sandbox.trace(arguments, steering);
}

// Runs what `token` names so far, alone in a fresh process, and completes the token.
Finding witness(Sandbox& sandbox, const rc::Shrinkable<Case>& arguments, Token token) {
  Finding finding{.run = trace(sandbox, arguments, token),
                  .arguments = arguments.value().show_arguments()};
  token.arguments = hash_arguments(finding.arguments);
  token.fingerprint = Fingerprint::of(finding.run.events);
  finding.token = token.to_string();
  return finding;
}

bool shows(const Finding& finding, const Failure& failure) {
  return finding.run.failure && failure.is_reproduced_by(*finding.run.failure);
}

void write_report(Finding& finding, const Examination& examination, const std::string& headline,
                  std::size_t most_events = kEventsOnAScreen) {
  finding.report = fmt::format(
      "{} {}\n\n{}Replay it:\n  {}", examination.address.test, headline,
      describe_run(finding.run, examination.subject.parameters, finding.arguments, most_events),
      replay_command(examination.address, finding.token));
}

Finding explain(const Examination& examination, Sandbox& sandbox, const Sandbox::Verdict& verdict,
                const Failure& failure) {
  const Seed seed = sandbox.seed();
  const rc::Shrinkable<Case> arguments = generate(examination.subject, seed);
  const std::string when = fmt::format("failed in run {}", verdict.attempt + 1);
  Finding original = witness(sandbox, arguments, {.property = examination.name_hash, .seed = seed});
  if (!shows(original, failure)) {
    original.run = {.failure = failure, .output = verdict.output};
    original.report = fmt::format(
        "{} {}, but not when that run was repeated alone: it depends on state that earlier runs "
        "left behind, or on something outside the simulator.\n\n{}",
        examination.address.test, when,
        describe_run(original.run, examination.subject.parameters, original.arguments, 0));
    return original;
  }
  examination.announce(
      fmt::format("Shrinking a failure. Unshrunk, it is WEFT_REPLAY={}", original.token));

  const Counterexample small =
      shrink(sandbox, {arguments, {}, original.run.schedule, failure}, seed);
  Finding shrunk = witness(sandbox, small.arguments,
                           {.property = examination.name_hash,
                            .seed = {seed.value, seed.size, 0},
                            .path = small.path,
                            .schedule = small.schedule});
  if (!shows(shrunk, small.failure) || shrunk.token.size() > kLongestToken) {
    write_report(original, examination, when + ", and could not be shrunk.");
    return original;
  }
  write_report(shrunk, examination,
               fmt::format("{}. Shrunk to {}:", when, describe_schedule(shrunk.run.schedule)));
  return shrunk;
}

std::optional<rc::Shrinkable<Case>> find_arguments(const Subject& subject, const Token& token) {
  rc::Shrinkable<Case> arguments = generate(subject, token.seed);
  for (const std::uint32_t index : token.path) {
    auto next = rc::seq::at(arguments.shrinks(), index);
    if (!next) return std::nullopt;
    arguments = std::move(*next);
  }
  if (hash_arguments(arguments.value().show_arguments()) != token.arguments) return std::nullopt;
  return arguments;
}

}  // namespace

Finding examine(const Examination& examination, const Budget& budget) {
  Sandbox sandbox(examination.subject.options);
  const Sandbox::Verdict verdict = search(examination.subject, sandbox, budget);
  if (verdict.failure) {
    Finding finding = explain(examination, sandbox, verdict, *verdict.failure);
    finding.runs = verdict.attempt + 1;
    return finding;
  }
  Finding finding{.runs = verdict.attempt};
  if (!sandbox.has_checked()) {
    finding.report =
        examination.address.test + " checked nothing: every run was discarded or skipped.";
  } else if (const std::vector<std::string> unmet = sandbox.unmet_claims(); !unmet.empty()) {
    finding.report =
        fmt::format("{} passed {} runs, but in none of them did this sometimes() hold:\n  {}",
                    examination.address.test, finding.runs, fmt::join(unmet, "\n  "));
  }
  return finding;
}

Finding replay(const Examination& examination, const Token& token) {
  const std::string& test = examination.address.test;
  const auto arguments = find_arguments(examination.subject, token);
  if (!arguments) {
    return {.report = fmt::format("The replay of {} diverged at step 0: its arguments are no "
                                  "longer generated as they were.",
                                  test)};
  }

  Sandbox sandbox(examination.subject.options);
  Finding finding{.run = trace(sandbox, *arguments, token),
                  .arguments = arguments->value().show_arguments(),
                  .token = token.to_string()};
  if (const auto where = token.fingerprint.divergence(finding.run)) {
    finding.report = fmt::format(
        "The replay of {} diverged {}. The program has changed, so search again without "
        "WEFT_REPLAY. This run {}:\n\n{}",
        test, *where, finding.run.failure ? "failed" : "passed",
        describe_run(finding.run, examination.subject.parameters, finding.arguments,
                     kEventsOnAScreen));
  } else if (finding.run.failure) {
    write_report(
        finding, examination,
        fmt::format("failed in a replay, with {}:", describe_schedule(finding.run.schedule)),
        kEventsInAReplay);
  }
  return finding;
}

}  // namespace weft::props
