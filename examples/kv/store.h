// The state machine: keys, values, and the commands on them.
#pragma once

#include <unordered_map>

#include "weft/examples/kv/resp.h"

namespace kv {

// What a command needs. One that is unknown, or has the wrong number of arguments, needs nothing.
enum class Access : std::uint8_t { none, read, write };

Access access_of(const Command& command);
// Whether its reply can be far larger than itself.
bool may_return_a_value(const Command& command);

// Keys and their values.
class Values {
 public:
  const std::string* find(const std::string& key) const;
  void put(std::string key, std::string value);
  bool erase(const std::string& key);

  auto begin() const { return map_.begin(); }
  auto end() const { return map_.end(); }
  // About what they take in memory.
  std::uint64_t bytes() const { return text_ + map_.size() * 2 * sizeof(std::string); }

 private:
  std::unordered_map<std::string, std::string> map_;
  std::uint64_t text_ = 0;
};

class Store {
 public:
  // Adds its reply to `out`. Every member gets the same one.
  void execute(Command&& command, std::string& out);

  std::uint64_t bytes() const { return values_.bytes(); }
  std::string snapshot() const;
  void restore(std::string_view snapshot);

 private:
  Values values_;
};

}  // namespace kv
