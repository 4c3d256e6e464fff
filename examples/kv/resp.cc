#include "weft/examples/kv/resp.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include <fmt/compile.h>

namespace kv {
namespace {

constexpr std::string_view kLineEnd = "\r\n";

auto refuse(std::string_view cause) {
  return std::unexpected(fmt::format("ERR Protocol error: {}", cause));
}

std::string_view cut(std::string_view& text, std::size_t size) {
  size = std::min(size, text.size());
  return std::exchange(text, text.substr(size)).substr(0, size);
}

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

// What follows a backslash between double quotes.
char cut_escape(std::string_view& text) {
  unsigned char byte = 0;
  if (text.size() >= 3 && text[0] == 'x' &&
      std::from_chars(&text[1], &text[1] + 2, byte, 16).ptr == &text[1] + 2) {
    return cut(text, 3), static_cast<char>(byte);
  }
  const char letter = cut(text, 1)[0];
  const std::size_t known = std::string_view("nrtba").find(letter);
  return known == std::string_view::npos ? letter : "\n\r\t\b\a"[known];
}

// Nothing if its quotes do not balance.
std::optional<std::string> cut_word(std::string_view& text) {
  std::string word;
  while (!text.empty() && !is_space(text[0]) && text[0] != '"' && text[0] != '\'')
    word += cut(text, 1);
  if (text.empty() || is_space(text[0])) return word;
  const char quote = cut(text, 1)[0];
  while (!text.empty() && text[0] != quote) {
    const char c = cut(text, 1)[0];
    const bool escapes = c == '\\' && !text.empty() && (quote == '"' || text[0] == quote);
    word += escapes ? cut_escape(text) : c;
  }
  if (cut(text, 1).empty() || (!text.empty() && !is_space(text[0]))) return std::nullopt;
  return word;
}

}  // namespace

CommandParser::Status CommandParser::feed(std::string_view bytes, std::vector<Command>& commands) {
  while (!bytes.empty()) {
    if (Status fed = bytes_left_ ? feed_word(bytes) : feed_line(bytes); !fed) return fed;
    if (words_left_ == 0 && !command_.empty()) commands.push_back(std::exchange(command_, {}));
  }
  return {};
}

CommandParser::Status CommandParser::feed_word(std::string_view& bytes) {
  const std::string_view part = cut(bytes, *bytes_left_);
  std::string& word = command_.back() += part;
  *bytes_left_ -= part.size();
  if (*bytes_left_ != 0) return {};
  if (!word.ends_with(kLineEnd)) return refuse("a bulk string is longer than it said");
  word.resize(word.size() - kLineEnd.size());
  bytes_left_.reset();
  --words_left_;
  return {};
}

CommandParser::Status CommandParser::feed_line(std::string_view& bytes) {
  std::string_view line = cut(bytes, bytes.find('\n'));
  if (line_.size() + line.size() > kLongestLine) return refuse("too big inline request");
  const bool is_whole = !cut(bytes, 1).empty();
  if (!is_whole || !line_.empty()) line = line_ += line;
  if (!is_whole) return {};
  if (line.ends_with('\r')) line.remove_suffix(1);
  Status taken = take_line(line);
  line_.clear();
  return taken;
}

CommandParser::Status CommandParser::take_line(std::string_view line) {
  if (words_left_ != 0) return begin_word(line);
  return line.starts_with('*') ? begin_array(line.substr(1)) : split_inline(line);
}

CommandParser::Status CommandParser::begin_array(std::string_view count) {
  constexpr std::size_t kMostReserved = 8;
  const std::optional<std::int64_t> words = parse_integer(count);
  if (!words || std::cmp_greater(*words, kMostWords)) return refuse("invalid multibulk length");
  words_left_ = std::max<std::int64_t>(*words, 0);
  size_ = 0;
  command_.reserve(std::min(words_left_, kMostReserved));
  return {};
}

CommandParser::Status CommandParser::begin_word(std::string_view line) {
  if (!line.starts_with('$')) return refuse(fmt::format("expected '$', got '{:.1}'", line));
  const std::optional<std::int64_t> size = parse_integer(line.substr(1));
  if (!size || *size < 0) return refuse("invalid bulk length");
  if (std::cmp_greater(*size, kLongestWord))
    return refuse("invalid bulk length: the most is 16 MiB");
  size_ += *size;
  if (size_ > kLongestCommand) return refuse("a command may have at most 32 MiB");
  command_.emplace_back();
  bytes_left_ = *size + kLineEnd.size();
  return {};
}

CommandParser::Status CommandParser::split_inline(std::string_view line) {
  for (;;) {
    cut(line, std::ranges::find_if_not(line, is_space) - line.begin());
    if (line.empty()) break;
    std::optional<std::string> word = cut_word(line);
    if (!word) return refuse("unbalanced quotes in request");
    command_.push_back(std::move(*word));
  }
  // Or any web page could have a browser send us commands.
  if (!command_.empty() &&
      (equals_in_any_case(command_[0], "post") || equals_in_any_case(command_[0], "host:"))) {
    return refuse("this is not an HTTP server");
  }
  return {};
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const bool is_padded = text.starts_with("-0") || (text.starts_with('0') && text.size() > 1);
  if (error != std::errc() || end != text.end() || is_padded) return std::nullopt;
  return number;
}

bool equals_in_any_case(std::string_view word, std::string_view lower_case) {
  return std::ranges::equal(word, lower_case, {}, [](unsigned char c) { return std::tolower(c); });
}

void reply_status(std::string& out, std::string_view status) {
  ((out += '+') += status) += kLineEnd;
}

void reply_error(std::string& out, std::string_view error) {
  out += '-';
  // It may quote the client, who must not be able to end the line.
  for (const char c : error) out += c == '\r' || c == '\n' ? ' ' : c;
  out += kLineEnd;
}

void reply_integer(std::string& out, std::int64_t number) {
  fmt::format_to(std::back_inserter(out), FMT_COMPILE(":{}\r\n"), number);
}

void reply_string(std::string& out, const std::string* text) {
  if (text == nullptr) return void(out += "$-1\r\n");
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("${}\r\n"), text->size());
  (out += *text) += kLineEnd;
}

}  // namespace kv
