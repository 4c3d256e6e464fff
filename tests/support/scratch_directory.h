#pragma once

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <gtest/gtest.h>

namespace weft {

// While one lives, the working directory is a new and empty one.
class ScratchDirectory {
 public:
  ScratchDirectory() {
    if (mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::system_category(), path_);
    std::filesystem::current_path(path_);
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::string path_ = testing::TempDir() + "weftXXXXXX";
};

}  // namespace weft
