#include "weft/props/saved_failure.h"

#include <algorithm>
#include <fstream>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "weft/runtime/platform/text.h"
#include "weft/sim/random.h"

namespace weft::props {
namespace {

constexpr std::string_view kVersion = "1";
constexpr std::size_t kLargestFile = std::size_t{16} * 1024 * 1024;
constexpr unsigned kMostChecksInATest = 1000;

auto lines_of(std::string_view text) {
  return std::views::split(text, '\n') | std::views::transform([](auto line) {
           return std::string_view(line.begin(), line.end());
         });
}

std::expected<SavedFailure, std::string> load(const std::filesystem::path& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) return std::unexpected(error.message());
  if (size > kLargestFile) return std::unexpected("it is larger than 16 MiB");
  std::string text(size, '\0');
  if (!std::ifstream(path).read(text.data(), std::ssize(text)))
    return std::unexpected("it cannot be read");
  return SavedFailure::parse(text);
}

}  // namespace

std::uint64_t hash_of_property(std::string_view test, unsigned ordinal) {
  return sim::combine(sim::hash_text(test), ordinal);
}

std::expected<SavedFailure, std::string> SavedFailure::parse(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.contains('\0')) return std::unexpected("it is not UTF-8 text");
  std::string with_newlines(text);
  std::ranges::replace(with_newlines, '\r', '\n');
  std::map<std::string, std::string_view> fields;
  for (const std::string_view raw : lines_of(with_newlines)) {
    const std::string_view line = detail::trim(raw);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = std::min(line.find(':'), line.size());
    const std::string key = detail::fold_case(detail::trim(line.substr(0, colon)));
    const bool is_known =
        colon != line.size() && (key == "weft saved failure" || key == "test" || key == "token");
    if (is_known && fields.emplace(key, detail::trim(line.substr(colon + 1))).second) {
      if (key != "weft saved failure" || fields[key] == kVersion) continue;
      return std::unexpected(fmt::format("its format is {:.20}, and this Weft reads {}",
                                         std::string(fields[key]), kVersion));
    }
    return std::unexpected(fmt::format("the line `{}` is {}", line.substr(0, 40),
                                       is_known ? "there twice" : "not part of a saved failure"));
  }
  for (const char* key : {"weft saved failure", "test", "token"}) {
    if (!fields.contains(key)) return std::unexpected(fmt::format("it has no line `{}: ...`", key));
  }
  auto token = Token::parse(detail::fold_case(fields["token"]));
  if (!token) return std::unexpected("its token is unusable: " + token.error());
  const std::string_view test = fields["test"];
  for (unsigned ordinal = 0; ordinal < kMostChecksInATest; ++ordinal) {
    if (static_cast<std::uint32_t>(hash_of_property(test.substr(0, 1000), ordinal)) ==
        token->property) {
      return SavedFailure{std::string(test), std::move(*token)};
    }
  }
  return std::unexpected(fmt::format("its token is for another test than {}", test));
}

std::string SavedFailure::to_string(std::string_view story) const {
  std::string text = fmt::format("weft saved failure: {}\ntest: {}\ntoken: {}\n\n", kVersion, test,
                                 token.to_string());
  for (const std::string_view line : lines_of(detail::trim(story)))
    text += line.empty() ? "#\n" : fmt::format("# {}\n", line);
  std::erase(text, '\0');
  return text;
}

std::string file_name_for(const std::filesystem::path& source, std::string_view test,
                          std::string_view extension) {
  std::string name = fmt::format("{}.{}{}", source.stem().string(), test, extension);
  std::ranges::replace(name, '/', '_');
  return name;
}

std::expected<std::vector<SavedFailure>, std::string> load_saved_failures(
    const std::filesystem::path& source, const std::vector<std::string>& tests) {
  std::set<std::filesystem::path> paths;
  std::error_code no_folder;
  for (const auto& entry :
       std::filesystem::directory_iterator(source.parent_path() / ".", no_folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(file_name_for(source, "", "")) &&
        detail::fold_case(name).ends_with(".weft"))
      paths.insert(entry.path().lexically_normal());
  }
  std::vector<SavedFailure> all;
  for (const std::filesystem::path& path : paths) {
    auto saved = load(path);
    if (saved && !std::ranges::contains(tests, saved->test))
      saved = std::unexpected("there is no test " + saved->test);
    if (!saved)
      return std::unexpected(
          fmt::format("The saved failure {} is refused: {}.", path.string(), saved.error()));
    all.push_back(std::move(*saved));
  }
  return all;
}

}  // namespace weft::props
