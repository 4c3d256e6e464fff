// The conversation. Connections ask for what they have not seen, so a slow one costs the room
// nothing.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "weft/runtime/isolate.h"

namespace chat {

struct Say {
  using Reply = void;
  std::string line;
};

struct News {
  std::string text;
  std::uint64_t next;  // The number of the first line that is not in it.
};

// It is answered as soon as there is something to tell. A newcomer has no `next`.
struct Listen {
  using Reply = News;
  std::optional<std::uint64_t> next;
};

class Room {
 public:
  static constexpr const char* kName = "room";
  static constexpr std::size_t kLinesKept = 4096;

  void on(weft::Call<Say> call);
  void on(weft::Call<Listen> call);
  void on(const weft::Ended& ended) { listeners_.erase(ended.isolate); }

 private:
  News news_from(std::uint64_t first) const;

  std::deque<std::string> lines_;
  std::uint64_t said_ = 0;
  std::map<weft::IsolateId, weft::Call<Listen>> listeners_;  // Those that have seen everything.
};

}  // namespace chat
