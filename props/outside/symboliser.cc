#include "weft/props/outside/symboliser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <sstream>

#include <fmt/core.h>

namespace weft::props::outside {
namespace {

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 512> piece{};
  for (;;) {
    const ssize_t size = read(descriptor, piece.data(), piece.size());
    if (size > 0) {
      text.append(piece.data(), size);
    } else if (size == 0 || errno != EINTR) {
      return text;
    }
  }
}

std::string output_of(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output = read_to_end(ends[0]);
  close(ends[0]);
  if (error == 0) waitpid(child, nullptr, 0);
  return output;
}

}  // namespace

std::vector<SourceFrame> symbolise(const std::string& module,
                                   std::span<const std::uintptr_t> offsets) {
  const std::string file = module.empty() ? fmt::format("/proc/{}/exe", getpid()) : module;
  std::vector<std::string> command = {"", "-f", "-i", "-e", file};
  for (const std::uintptr_t offset : offsets) command.push_back(fmt::format("{:#x}", offset));

  std::string output;
  // GNU's misses what Clang has inlined.
  for (const char* program : {"llvm-addr2line", "addr2line"}) {
    command[0] = program;
    output = output_of(command);
    if (!output.empty()) break;
  }

  std::vector<SourceFrame> frames;
  std::istringstream lines(output);
  for (SourceFrame frame; std::getline(lines, frame.symbol) && std::getline(lines, frame.place);) {
    if (frame.symbol == "??") frame.symbol.clear();
    frame.place = frame.place.substr(0, frame.place.find(" (discriminator"));
    if (frame.place.ends_with(":?") || frame.place.ends_with(":0")) frame.place.clear();
    frames.push_back(frame);
  }
  return frames;
}

}  // namespace weft::props::outside
