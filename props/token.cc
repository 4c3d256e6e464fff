#include "weft/props/token.h"

#include <charconv>
#include <limits>
#include <ranges>

#include <fmt/format.h>

#include "weft/sim/random.h"

namespace weft::props {
namespace {

constexpr std::string_view kVersion = "v1";
constexpr std::size_t kFields = 8;
constexpr std::uint64_t kMostMarks = 12;
constexpr std::size_t kNumbersPerDeparture = 3;
constexpr unsigned kStreamBits = 4;  // A departure's count and stream share a number.

using Numbers = std::vector<std::uint64_t>;

// How many events lie before each mark.
std::vector<std::uint64_t> marked_counts(std::uint64_t event_count) {
  const std::uint64_t marks = std::min(event_count, kMostMarks);
  std::vector<std::uint64_t> counts;
  for (std::uint64_t i = 1; i <= marks; ++i) counts.push_back(event_count * i / marks);
  return counts;
}

// Only the last has to be trustworthy; the others just narrow down the place.
std::uint32_t mark_of(const TracedEvent& event, bool is_last) {
  return sim::scramble(event.digest) >> (is_last ? 32U : 56U);
}

std::uint32_t checksum(std::string_view text) { return sim::hash_text(text) >> 40U; }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

std::optional<Numbers> parse_numbers(
    std::string_view field, std::uint64_t most = std::numeric_limits<std::uint32_t>::max()) {
  Numbers numbers;
  for (const std::string_view digits : split(field, '-')) {
    const auto [end, error] =
        std::from_chars(digits.begin(), digits.end(), numbers.emplace_back(), 16);
    if (error != std::errc() || end != digits.end() || numbers.back() > most) return std::nullopt;
  }
  return numbers;
}

// After a seed's value: its method, the length of its aim, its aim and its forks. Nothing stands
// for a plain random walk.
Numbers numbers_of(const Seed& seed) {
  Numbers numbers = {seed.value};
  if (seed == Seed{seed.value, seed.size, seed.horizon}) return numbers;
  numbers.insert(numbers.end(), {static_cast<unsigned>(seed.method), seed.aim.size()});
  numbers.insert(numbers.end(), seed.aim.begin(), seed.aim.end());
  for (const Fork& fork : seed.forks)
    numbers.push_back(std::uint64_t{fork.choice} << 32U | fork.seed);
  return numbers;
}

bool parse_plan(std::span<const std::uint64_t> numbers, Seed& seed) {
  if (numbers.empty()) return true;
  if (numbers.size() < 2 || numbers[0] >= kMethods || numbers[1] > numbers.size() - 2) return false;
  seed.method = static_cast<Method>(numbers[0]);
  for (const std::uint64_t number : numbers.subspan(2, numbers[1])) seed.aim.add(number);
  for (const std::uint64_t number : numbers.subspan(2 + numbers[1])) {
    seed.forks.add({static_cast<std::uint32_t>(number >> 32U), static_cast<std::uint32_t>(number)});
  }
  return 2 + seed.aim.size() + seed.forks.size() == numbers.size();
}

std::optional<Token> parse_fields(const std::vector<std::string_view>& fields) {
  constexpr std::uint64_t kAny = std::numeric_limits<std::uint64_t>::max();
  const auto hashes = parse_numbers(fields[1]);
  const auto seed = parse_numbers(fields[2], kAny);
  const auto sizes = parse_numbers(fields[3]);
  const auto path = parse_numbers(fields[4]);
  const auto choices = parse_numbers(fields[5], kAny);
  const auto marks = parse_numbers(fields[6]);
  if (!hashes || hashes->size() != 2 || !seed || seed->empty() || !sizes || sizes->size() != 2 ||
      !path || !choices || choices->size() % kNumbersPerDeparture != 0 || !marks ||
      marks->empty() || marks->size() != 1 + std::min(marks->front(), kMostMarks) ||
      sizes->front() > rc::kNominalSize) {
    return std::nullopt;
  }
  Token token;
  token.property = (*hashes)[0];
  token.arguments = (*hashes)[1];
  token.seed = {seed->front(), static_cast<std::uint32_t>((*sizes)[0]),
                static_cast<std::uint32_t>((*sizes)[1])};
  if (!parse_plan(std::span(*seed).subspan(1), token.seed)) return std::nullopt;
  token.path.assign(path->begin(), path->end());
  for (std::size_t i = 0; i < choices->size(); i += kNumbersPerDeparture) {
    const std::uint64_t count_and_stream = (*choices)[i + 1];
    const std::uint64_t stream = count_and_stream % (1U << kStreamBits);
    if (stream >= sim::kStreams) return std::nullopt;
    token.schedule.push_back(
        {{(*choices)[i], static_cast<std::uint32_t>(count_and_stream >> kStreamBits),
          static_cast<sim::Stream>(stream)},
         (*choices)[i + 2],
         false});
  }
  token.fingerprint = {marks->front(), {marks->begin() + 1, marks->end()}};
  return token;
}

}  // namespace

Fingerprint Fingerprint::of(const std::vector<TracedEvent>& events) {
  Fingerprint fingerprint{.event_count = events.size()};
  for (const std::uint64_t count : marked_counts(events.size())) {
    fingerprint.marks.push_back(mark_of(events[count - 1], count == events.size()));
  }
  return fingerprint;
}

std::optional<std::string> Fingerprint::divergence(const TracedRun& run) const {
  std::uint64_t matched = 0;
  auto mark = marks.begin();
  for (const std::uint64_t count : marked_counts(event_count)) {
    if (count > run.events.size()) {
      return fmt::format("at step {}, where it ended early (it still matched at step {})",
                         run.steps, matched);
    }
    const TracedEvent& event = run.events[count - 1];
    if (mark_of(event, count == event_count) != *mark++) {
      return fmt::format("at step {}, `{} {}` (it still matched at step {})", event.step,
                         event.actor, event.what, matched);
    }
    matched = event.step;
  }
  return std::nullopt;
}

std::string Token::to_string() const {
  Numbers choices;
  for (const auto& [key, value, is_preemption] : schedule) {
    choices.insert(
        choices.end(),
        {key.owner, std::uint64_t{key.count} << kStreamBits | static_cast<unsigned>(key.stream),
         value});
  }
  Numbers marks = {fingerprint.event_count};
  marks.insert(marks.end(), fingerprint.marks.begin(), fingerprint.marks.end());
  const std::string body =
      fmt::format("{}.{:x}-{:x}.{:x}.{:x}-{:x}.{:x}.{:x}.{:x}", kVersion, property, arguments,
                  fmt::join(numbers_of(seed), "-"), seed.size, seed.horizon, fmt::join(path, "-"),
                  fmt::join(choices, "-"), fmt::join(marks, "-"));
  return fmt::format("{}.{:x}", body, checksum(body));
}

std::expected<Token, std::string> Token::parse(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, '.');
  if (fields.size() < 2 || !fields[0].starts_with('v')) {
    return std::unexpected("it is not a replay token");
  }
  if (fields[0] != kVersion) {
    return std::unexpected(
        fmt::format("its format is {}, and this Weft reads {}", fields[0], kVersion));
  }
  if (fields.size() != kFields ||
      parse_numbers(fields.back()) != Numbers{checksum(text.substr(0, text.rfind('.')))}) {
    return std::unexpected("it has been cut short or edited");
  }
  std::optional<Token> token = parse_fields(fields);
  if (!token) return std::unexpected("its fields are malformed");
  return *token;
}

}  // namespace weft::props
