#include "weft/props/outside/call_site.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include <fmt/core.h>

#include "weft/props/child_process.h"
#include "weft/props/outside/symboliser.h"
#include "weft/runtime/platform/text.h"
#include "weft/sim/random.h"

namespace weft::props::outside {
namespace {

constexpr std::size_t kMostFrames = 48;
constexpr std::size_t kLongestName = 200;
constexpr std::size_t kRememberedStacks = 1024;

struct Remembered {
  std::uint64_t stack_hash;
  std::array<char, 504> text;
};

// Shrinking fails in thousands of children, which all have their code at the same addresses.
std::span<Remembered> remembered() {
  static auto& memory = *new SharedMemory(kRememberedStacks * sizeof(Remembered));
  return memory.as<Remembered>();
}

[[gnu::constructor]] void map_before_any_fork() { remembered(); }

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// A compiler, and its library, may be installed anywhere.
bool is_system_file(std::string_view path) {
  return starts_with_any(path, {"/usr/include/", "/usr/lib", "/lib"}) ||
         path.contains("/include/c++/") || path.contains("/libstdc++.so");
}

bool is_library_symbol(std::string_view symbol) {
  // An optimiser leaves a lambda's code inside these.
  if (symbol.contains("_M_invoke") || symbol.contains("_S_invoke")) return false;
  // What mangling puts before the outermost name.
  symbol.remove_prefix(std::min(symbol.find_first_not_of("_ZNKL0123456789"), symbol.size()));
  return starts_with_any(symbol, {"St", "Sa", "Sd", "Si", "So", "gnu_cxx", "gthread_", "glibcxx_"});
}

bool is_users(const SourceFrame& frame) {
  if (!frame.place.empty()) return !is_system_file(frame.place);
  return !frame.symbol.empty() &&
         !(frame.symbol.starts_with('_') && is_library_symbol(frame.symbol));
}

std::string describe(const SourceFrame& frame) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      frame.symbol.starts_with("_Z")
          ? abi::__cxa_demangle(frame.symbol.c_str(), nullptr, nullptr, nullptr)
          : nullptr,
      &std::free);
  std::string name = demangled ? demangled.get() : frame.symbol;
  constexpr std::string_view kNoise = "(anonymous namespace)::";
  while (name.contains(kNoise)) name.erase(name.find(kNoise), kNoise.size());
  name = name.substr(0, name.find(" [clone "));
  if (name.size() > kLongestName) name = name.substr(0, kLongestName) + "...";
  if (frame.place.empty()) return name;
  return fmt::format("{} ({})", name, detail::without_folders(frame.place));
}

// Consecutive calls within one program or shared library.
struct Stretch {
  const link_map* module;
  std::vector<std::uintptr_t> offsets;
};

std::vector<Stretch> outside_system_libraries(std::span<void* const> stack) {
  std::vector<Stretch> stretches;
  for (const void* address : stack) {
    Dl_info ignored{};
    link_map* module = nullptr;
    if (dladdr1(address, &ignored, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0 ||
        is_system_file(module->l_name)) {
      continue;
    }
    if (stretches.empty() || stretches.back().module != module) stretches.push_back({module});
    // The call is just before where it returns to.
    stretches.back().offsets.push_back(reinterpret_cast<std::uintptr_t>(address) - 1 -
                                       module->l_addr);
  }
  return stretches;
}

std::string describe_stack(std::span<void* const> stack) {
  const std::vector<Stretch> stretches = outside_system_libraries(stack);
  for (const Stretch& stretch : stretches) {
    const std::vector<SourceFrame> frames = symbolise(stretch.module->l_name, stretch.offsets);
    const auto found = std::ranges::find_if(frames, is_users);
    if (found != frames.end()) return describe(*found);
  }
  if (stretches.empty()) return "a system library";
  return fmt::format("the code at offset {:#x} (naming it needs symbols and addr2line)",
                     stretches[0].offsets[0]);
}

}  // namespace

std::string describe_call_site(const void* caller) {
  std::array<void*, kMostFrames> frames{};
  const std::span whole(frames.data(), backtrace(frames.data(), kMostFrames));
  std::vector<void*> stack(std::ranges::find(whole, caller), whole.end());
  if (stack.empty()) stack.push_back(const_cast<void*>(caller));

  std::uint64_t hash = 0;
  for (const void* address : stack) {
    hash = sim::combine(hash, reinterpret_cast<std::uintptr_t>(address));
  }
  Remembered& entry = remembered()[hash % kRememberedStacks];
  if (entry.stack_hash != hash) {
    Remembered fresh{.stack_hash = hash};
    describe_stack(stack).copy(fresh.text.data(), fresh.text.size() - 1);
    entry = fresh;
  }
  return entry.text.data();
}

}  // namespace weft::props::outside
