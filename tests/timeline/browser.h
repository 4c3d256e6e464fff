// Headless Chromium, on local files and with no network.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

namespace weft {

std::optional<std::string> find_browser();

// Loads the page, runs `script` in it as the body of a function, and gives what that returns.
// The script may use the functions of probe.js. `fragment` ends the page's address.
nlohmann::json evaluate_in_page(const std::string& page, const std::string& script,
                                const std::string& fragment = "");

}  // namespace weft
