#include "weft/props/artifacts.h"

#include <fstream>

#include <fmt/core.h>

#include "weft/props/saved_failure.h"
#include "weft/props/timeline/timeline.h"

namespace weft::props {
namespace {

// Where Bazel puts what a test has left in its folder.
std::string outputs_of(std::string target) {
  target.erase(0, target.find("//") + 2);
  std::ranges::replace(target, ':', '/');
  return (std::filesystem::path("bazel-testlogs/" + target) / "test.outputs").lexically_normal();
}

}  // namespace

std::string write_artifacts(const Finding& finding, const TestAddress& address,
                            const std::string& source, const std::string& folder) {
  const std::string stem = file_name_for(source, address.test, "");
  const std::array<std::pair<const char*, std::string>, 3> files = {{
      {".html", timeline_page(finding.run, address.test)},
      {".json", chrome_trace(finding.run)},
      {".weft", SavedFailure{address.test, Token::parse(finding.token).value()}.to_string(
                    finding.report.substr(0, finding.report.rfind("Replay it:")).substr(0, 4000))},
  }};
  for (const auto& [extension, text] : files) {
    const std::filesystem::path path = std::filesystem::path(folder) / (stem + extension);
    if (!(std::ofstream(path) << text).flush())
      return fmt::format("Cannot write {}.", path.string());
  }
  const std::string place =
      folder.empty() || address.target.empty() ? folder : outputs_of(address.target);
  return fmt::format(
      "The timeline is {}.html. Beside it are a Chrome trace (.json), and the failure to keep "
      "(.weft).",
      (std::filesystem::path(place) / stem).string());
}

}  // namespace weft::props
