#include "weft/props/run.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

namespace weft::props {
namespace {

// Each line of a deadlock's message ends in the place where a fiber waits.
std::set<std::string> waiting_places(const std::string& message) {
  std::set<std::string> places;
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) {
    std::string last_word = line.substr(line.rfind(' ') + 1);
    if (last_word.contains(':')) places.insert(std::move(last_word));
  }
  return places;
}

std::string without_digits(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isdigit(c) != 0; });
  return text;
}

// Names of tasks come before this, and only a traced run has them.
std::string after_names(const std::string& message) {
  const std::size_t start = message.find("threw");
  return start == std::string::npos ? message : message.substr(start);
}

}  // namespace

rc::Shrinkable<Case> generate(const Subject& subject, const Seed& seed) {
  if (!subject.cases) return rc::shrinkable::just(subject.only_case);
  return (*subject.cases)(rc::Random(seed.value), static_cast<int>(seed.size));
}

bool Failure::is_reproduced_by(const Failure& smaller) const {
  if (kind != smaller.kind || site != smaller.site) return false;
  using enum sim::FailureKind;
  if (kind == assertion || kind == livelock || kind == nondeterminism ||
      (kind == trap && !site.empty()))
    return true;
  // Shrinking may remove fibers that were only bystanders.
  if (kind == deadlock) {
    return std::ranges::includes(waiting_places(message), waiting_places(smaller.message));
  }
  return without_digits(after_names(message)) == without_digits(after_names(smaller.message));
}

std::size_t count_preemptions(const Schedule& schedule) {
  return std::ranges::count_if(schedule, &sim::Departure::is_preemption);
}

}  // namespace weft::props
