#include "weft/props/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "weft/runtime/platform/text.h"

namespace weft::props {
namespace {

std::string in_case(int (*convert)(int), std::string_view given) {
  std::string text(given);
  std::ranges::transform(text, text.begin(),
                         [convert](unsigned char c) { return static_cast<char>(convert(c)); });
  return text;
}

template <class Number, class... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<std::uint64_t> parse_whole(std::string_view text) {
  return text.starts_with("0x") ? parse_number<std::uint64_t>(text.substr(2), 16)
                                : parse_number<std::uint64_t>(text);
}

// Returns what is wrong, or nothing. `value` is trimmed and in lower case.
std::string apply(Settings& settings, const std::string& name, std::string value) {
  if (name == "WEFT_SEED") {
    settings.seed_is_random = value == "random";
    const auto seed = settings.seed_is_random ? std::random_device()() : parse_whole(value);
    if (!seed) return "it takes a whole number below 2^64, or `random`";
    settings.seed = *seed;
  } else if (name == "WEFT_RUNS") {
    settings.runs = parse_whole(value);
    if (settings.runs.value_or(0) == 0) return "it takes a whole number above 0, in plain digits";
  } else if (name == "WEFT_SECONDS") {
    constexpr double kMostSeconds = 1e9;
    const double seconds = parse_number<double>(value).value_or(0);
    if (std::isnan(seconds) || seconds <= 0 || seconds > kMostSeconds) {
      return "it takes a number of seconds above 0, such as 30 or 0.5";
    }
    settings.time.emplace(seconds);
  } else if (name == "WEFT_REPLAY") {
    // A long token is often wrapped on its way through a terminal or a mail.
    std::erase_if(value, [](unsigned char c) { return std::isspace(c) != 0; });
    auto token = Token::parse(value);
    if (!token) return token.error();
    settings.replay = std::move(*token);
  } else if (name == "WEFT_BREAK") {
    settings.stop_at = value == "failure" ? UINT64_MAX : parse_whole(value);
    if (!settings.stop_at) return "it takes the number of a step, or `failure`";
  } else if (name == "WEFT_JOBS") {
    constexpr unsigned kMostJobs = 1024;
    settings.jobs = parse_number<unsigned>(value);
    if (settings.jobs.value_or(0) == 0 || settings.jobs > kMostJobs)
      return "it takes a number from 1 to 1024";
  } else {
    return "the settings are WEFT_SEED, WEFT_RUNS, WEFT_SECONDS, WEFT_JOBS, WEFT_REPLAY and "
           "WEFT_BREAK";
  }
  return {};
}

}  // namespace

Environment process_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = std::min(text.find('='), text.size());
    environment.emplace(text.substr(0, equals), text.substr(std::min(equals + 1, text.size())));
  }
  return environment;
}

std::expected<Settings, std::string> Settings::parse(const Environment& environment) {
  Settings settings;
  for (const auto& [given_name, given_value] : environment) {
    const std::string name = in_case(std::toupper, detail::trim(given_name));
    const std::string value = in_case(std::tolower, detail::trim(given_value));
    if (value.empty()) continue;
    std::string fault;
    if (name.starts_with("WEFT_")) {
      fault = apply(settings, name, value);
    } else if (name == "RC_PARAMS") {
      fault =
          "Weft drives rapidcheck itself: use WEFT_SEED, WEFT_RUNS, WEFT_SECONDS or WEFT_REPLAY";
    } else if (name == "TEST_RANDOM_SEED") {
      settings.repetition = parse_whole(value).value_or(0);
    } else if (name == "TEST_TIMEOUT") {
      if (const auto seconds = parse_number<std::uint32_t>(value)) {
        settings.timeout.emplace(*seconds);
      }
    } else if (name == "TEST_TARGET") {
      settings.target = given_value;
    } else if (name == "TEST_WORKSPACE") {
      settings.is_in_weft = value == "weft";
    } else if (name == "TEST_UNDECLARED_OUTPUTS_DIR") {
      settings.outputs = given_value;
    } else if (name == "GTEST_SHARD_INDEX") {
      settings.shard = parse_whole(value).value_or(0);
    }
    if (!fault.empty()) {
      return std::unexpected(fmt::format("{}={} is refused: {}", given_name, given_value, fault));
    }
  }
  if (settings.stop_at && !settings.replay)
    return std::unexpected("WEFT_BREAK is refused: it needs WEFT_REPLAY");
  return settings;
}

}  // namespace weft::props
