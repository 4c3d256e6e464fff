#include "weft/props/witness.h"

#include <fmt/format.h>

#include "weft/props/shrink.h"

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

template <class Use>
auto with_chooser(const Token& token, Use use) {
  if (token.seed.horizon != 0) return use(SeededStrategy(token.seed).get());
  Steering steering(token.schedule);
  return use(steering);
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

}  // namespace

rc::Shrinkable<Case> follow_path(const Subject& subject, Token& token) {
  rc::Shrinkable<Case> arguments = generate(subject, token.seed);
  for (std::size_t turn = 0; turn < token.path.size(); ++turn) {
    auto next = rc::seq::at(arguments.shrinks(), token.path[turn]);
    next ? void(arguments = std::move(*next)) : token.path.resize(turn);
  }
  return arguments;
}

TracedRun trace(Sandbox& sandbox, const rc::Shrinkable<Case>& arguments, const Token& token) {
  return with_chooser(token,
                      [&](sim::Chooser& chooser) { return sandbox.trace(arguments, chooser); });
}

Finding explain(const Examination& examination, Sandbox& sandbox, Token origin,
                const Sandbox::Verdict& verdict, const std::string& when) {
  const Failure& failure = *verdict.failure;
  const Seed seed = origin.seed;
  const rc::Shrinkable<Case> arguments = follow_path(examination.subject, origin);
  // Only the last word on a hang is worth the full wait.
  sandbox.is_impatient = failure.kind == sim::FailureKind::hang;
  Finding original = witness(sandbox, arguments, origin);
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
      shrink(sandbox, {arguments, origin.path, original.run.schedule, failure}, seed);
  sandbox.is_impatient = false;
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

Finding replay(const Examination& examination, const Token& token,
               std::optional<std::uint64_t> stop_at) {
  const std::string& test = examination.address.test;
  Token followed = token;
  const rc::Shrinkable<Case> arguments = follow_path(examination.subject, followed);
  if (followed.path != token.path ||
      hash_arguments(arguments.value().show_arguments()) != token.arguments) {
    return {.report = fmt::format("The replay of {} diverged at step 0: its arguments are no "
                                  "longer generated as they were.",
                                  test)};
  }

  Sandbox sandbox(examination.subject.options);
  if (stop_at)
    with_chooser(token,
                 [&](sim::Chooser& chooser) { sandbox.debug(arguments, chooser, *stop_at); });
  Finding finding{.run = trace(sandbox, arguments, token),
                  .arguments = arguments.value().show_arguments(),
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
