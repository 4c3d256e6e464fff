// The Redis protocol, RESP2.
#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kv {

// Its name, and then its arguments.
using Command = std::vector<std::string>;

inline constexpr std::size_t kLongestLine = std::size_t{64} * 1024;
inline constexpr std::size_t kLongestWord = std::size_t{16} * 1024 * 1024;
inline constexpr std::size_t kLongestCommand = 2 * kLongestWord;
inline constexpr std::size_t kMostWords = std::size_t{1024} * 1024;

// Takes a client's bytes, cut anywhere. It holds only what has come of the command in progress.
class CommandParser {
 public:
  using Status = std::expected<void, std::string>;

  // Adds the commands that `bytes` complete. After an error the stream has no meaning.
  Status feed(std::string_view bytes, std::vector<Command>& commands);

 private:
  // Each takes what it can from the front of `bytes`.
  Status feed_word(std::string_view& bytes);
  Status feed_line(std::string_view& bytes);

  Status take_line(std::string_view line);
  Status begin_array(std::string_view count);
  Status begin_word(std::string_view line);
  Status split_inline(std::string_view line);

  std::string line_;  // The start of one that has not ended.
  Command command_;
  std::size_t size_ = 0;
  std::size_t words_left_ = 0;
  std::optional<std::size_t> bytes_left_;  // Of the present word, with its CRLF.
};

// Only as Redis would print it: no plus sign, space or leading zero.
std::optional<std::int64_t> parse_integer(std::string_view text);

bool equals_in_any_case(std::string_view word, std::string_view lower_case);

// Each adds one reply to `out`.
void reply_status(std::string& out, std::string_view status);
void reply_error(std::string& out, std::string_view error);
void reply_integer(std::string& out, std::int64_t number);
void reply_string(std::string& out, const std::string* text);  // Null is nil.

}  // namespace kv
