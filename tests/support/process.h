#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <vector>

namespace weft {

// A program that a test runs, with its standard output and error in one pipe.
class Process {
 public:
  // It gets only `environment`, each as NAME=value.
  explicit Process(std::vector<std::string> command, std::vector<std::string> environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills it if it has not finished.
  ~Process();

  pid_t id() const { return id_; }
  void write(const std::string& input);
  std::string read_line();
  void signal(int number) const;

  struct End {
    int status;  // As a shell gives it.
    std::string output;
  };
  End finish();

 private:
  pid_t id_ = 0;
  std::FILE* input_ = nullptr;
  std::FILE* output_ = nullptr;
};

}  // namespace weft
