#include "weft/tests/timeline/browser.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include "weft/tests/support/process.h"
#include "weft/tests/support/scratch_directory.h"

namespace weft {
namespace {

std::string read_probe() {
  const std::ifstream file("tests/timeline/probe.js");
  if (!file) throw std::runtime_error("cannot read tests/timeline/probe.js");
  return (std::ostringstream() << file.rdbuf()).str();
}

Process::End dump_document(const std::string& page, const std::string& fragment) {
  const ScratchDirectory scratch;
  const std::string home = std::filesystem::current_path();
  std::ofstream("page.html") << page;
  // Chromium's own sandbox works neither as root nor inside Bazel's.
  return Process({find_browser().value(), "--headless", "--no-sandbox", "--no-zygote",
                  "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
                  "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
                  "--user-data-dir=" + home + "/profile", "--window-size=1280,800", "--dump-dom",
                  "file://" + home + "/page.html" + fragment},
                 {"HOME=" + home, "TMPDIR=" + home, "PATH=/usr/bin:/bin",
                  "DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:"})
      .finish();
}

}  // namespace

std::optional<std::string> find_browser() {
  const std::string path = "/usr/bin/chromium-headless-shell";
  return std::filesystem::exists(path) ? std::optional(path) : std::nullopt;
}

nlohmann::json evaluate_in_page(const std::string& page, const std::string& script,
                                const std::string& fragment) {
  const std::string output =
      dump_document(fmt::format("{}<script>addEventListener('load', () => {{\n{}\n"
                                "report(() => {{ {} }});\n}});</script>",
                                page, read_probe(), script),
                    fragment)
          .output;
  constexpr std::string_view kOpening = "<body><output>";
  const std::size_t opening = output.find(kOpening);
  if (opening == std::string::npos) {
    throw std::runtime_error("the script did not run:\n" + output.substr(0, 2000));
  }
  const std::size_t start = opening + kOpening.size();
  return nlohmann::json::parse(output.substr(start, output.find('<', start) - start));
}

}  // namespace weft
