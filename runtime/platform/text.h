#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace weft::detail {

constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

inline std::string fold_case(std::string_view text) {
  std::string folded(text);
  for (char& c : folded) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return folded;
}

constexpr std::string_view without_folders(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace weft::detail
