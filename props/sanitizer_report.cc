#include "weft/props/sanitizer_report.h"

#include <algorithm>
#include <regex>
#include <sstream>

namespace weft::props {
namespace {

constexpr std::string_view kSummary = "SUMMARY: ";

std::string tidy(const std::string& line) {
  // Past this, a line is a template's name, and too deep for std::regex.
  constexpr std::size_t kLongest = 400;
  static const std::regex noise(
      R"(/proc/self/cwd/(bazel-out/\S*/_virtual_includes/[^/]*/)?| \(\S+\+0x\w+\)| \(BuildId: \w+\))");
  if (line.size() <= kLongest) return std::regex_replace(line, noise, "");
  return tidy(line.substr(0, kLongest / 4) + "..." + line.substr(line.size() - kLongest * 2 / 3));
}

}  // namespace

std::string summarise_report(std::string_view output) {
  const std::size_t start = output.rfind(kSummary);
  if (start == std::string_view::npos) return {};
  output.remove_prefix(start + kSummary.size());
  // What follows the place is a function, or an address.
  return tidy(std::string(
      output.substr(0, std::min({output.find('\n'), output.find(" in "), output.find(" (")}))));
}

std::string condense_report(std::string_view output) {
  if (!output.contains(kSummary)) return std::string(output);
  std::string kept;
  std::istringstream lines{std::string(output)};
  bool is_skipping = false;  // To the end of the paragraph.
  for (std::string line; std::getline(lines, line);) {
    const bool is_frame = line.starts_with("    #");
    is_skipping = !line.empty() && (is_skipping || line.starts_with("  Thread T") ||
                                    (is_frame && line.contains("weft::props::Sandbox::")));
    const bool is_plumbing =
        is_frame && (line.contains("/bits/invoke.h") || line.contains("/bits/std_function.h"));
    if (is_skipping || is_plumbing || (line.empty() && kept.ends_with("\n\n"))) continue;
    kept += (is_frame || line.starts_with(kSummary) ? tidy(line) : line) + '\n';
  }
  return kept;
}

}  // namespace weft::props
