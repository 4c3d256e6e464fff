#pragma once

#include <filesystem>

namespace weft {

inline std::ptrdiff_t open_descriptors(const std::string& process = "self") {
  return std::distance(std::filesystem::directory_iterator("/proc/" + process + "/fd"), {});
}

}  // namespace weft
