#pragma once

#include <algorithm>
#include <string_view>

namespace weft::detail {

constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

constexpr std::string_view without_folders(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace weft::detail
