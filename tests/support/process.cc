#include "weft/tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

namespace weft {
namespace {

std::vector<char*> to_pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Process::Process(std::vector<std::string> command, std::vector<std::string> environment) {
  std::array<int, 2> ends{};
  std::array<int, 2> input{};
  if (pipe2(ends.data(), O_CLOEXEC) < 0 || pipe2(input.data(), O_CLOEXEC) < 0)
    throw std::system_error(errno, std::system_category());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  const int error = posix_spawnp(&id_, command[0].c_str(), &actions, nullptr,
                                 to_pointers(command).data(), to_pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  close(input[0]);
  if (error != 0) throw std::system_error(error, std::system_category(), command[0]);
  input_ = fdopen(input[1], "w");
  output_ = fdopen(ends[0], "r");
}

Process::~Process() {
  if (id_ != 0) {
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  std::fclose(input_);
  std::fclose(output_);
}

void Process::write(const std::string& input) {
  std::fputs(input.c_str(), input_);
  std::fflush(input_);
}

std::string Process::read_line() {
  std::string line;
  for (int c = 0; !line.ends_with('\n') && (c = std::fgetc(output_)) != EOF;) {
    line += static_cast<char>(c);
  }
  return line;
}

void Process::signal(int number) const { kill(id_, number); }

Process::End Process::finish() {
  End end{};
  for (std::string line; !(line = read_line()).empty();) end.output += line;
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  end.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return end;
}

}  // namespace weft
