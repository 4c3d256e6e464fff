#include "weft/examples/kv/store.h"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

#include "weft/examples/kv/codec.h"

namespace kv {
namespace {

using Arguments = std::span<std::string>;

void ping(Values& /*values*/, Arguments arguments, std::string& out) {
  arguments.empty() ? reply_status(out, "PONG") : reply_string(out, arguments.data());
}

void get(Values& values, Arguments arguments, std::string& out) {
  reply_string(out, values.find(arguments[0]));
}

void set(Values& values, Arguments arguments, std::string& out) {
  bool if_absent = false;
  bool if_present = false;
  bool returns_old = false;
  for (const std::string& option : arguments.subspan(2)) {
    const auto is = [&](std::string_view name) { return equals_in_any_case(option, name); };
    if (is("nx") && !if_present) {
      if_absent = true;
    } else if (is("xx") && !if_absent) {
      if_present = true;
    } else if (is("get")) {
      returns_old = true;
    } else if (is("ex") || is("px") || is("exat") || is("pxat")) {
      return reply_error(out, "ERR keys do not expire in this store");
    } else if (!is("keepttl")) {
      return reply_error(out, "ERR syntax error");
    }
  }
  const std::string* old = arguments.size() > 2 ? values.find(arguments[0]) : nullptr;
  const bool is_skipped = old != nullptr ? if_absent : if_present;
  if (returns_old || is_skipped) {
    reply_string(out, returns_old ? old : nullptr);
  } else {
    reply_status(out, "OK");
  }
  if (!is_skipped) values.put(std::move(arguments[0]), std::move(arguments[1]));
}

void del(Values& values, Arguments keys, std::string& out) {
  reply_integer(out, std::ranges::count_if(keys, [&](auto& key) { return values.erase(key); }));
}

void exists(Values& values, Arguments keys, std::string& out) {
  reply_integer(
      out, std::ranges::count_if(keys, [&](auto& key) { return values.find(key) != nullptr; }));
}

void incr(Values& values, Arguments arguments, std::string& out) {
  const std::string* value = values.find(arguments[0]);
  const std::optional<std::int64_t> number = value != nullptr ? parse_integer(*value) : 0;
  if (!number) return reply_error(out, "ERR value is not an integer or out of range");
  if (*number == INT64_MAX) return reply_error(out, "ERR increment or decrement would overflow");
  values.put(std::move(arguments[0]), std::to_string(*number + 1));
  reply_integer(out, *number + 1);
}

struct Verb {
  bool takes(const Command& command) const {
    return command.size() > least && command.size() <= most + 1;
  }

  std::string_view name;
  std::size_t least;  // Of arguments.
  std::size_t most;
  Access access;
  void (*execute)(Values&, Arguments, std::string& out);
};

constexpr std::array kVerbs = {
    Verb{"get", 1, 1, Access::read, get},
    Verb{"set", 2, kMostWords, Access::write, set},
    Verb{"del", 1, kMostWords, Access::write, del},
    Verb{"exists", 1, kMostWords, Access::read, exists},
    Verb{"incr", 1, 1, Access::write, incr},
    Verb{"ping", 0, 1, Access::none, ping},
    Verb{"echo", 1, 1, Access::none, ping},
};

const Verb* verb_of(const Command& command) {
  const auto* verb = std::ranges::find_if(
      kVerbs, [&](const Verb& each) { return equals_in_any_case(command.at(0), each.name); });
  return verb != kVerbs.end() ? verb : nullptr;
}

std::string describe_unknown(const Command& command) {
  constexpr std::size_t kMostQuoted = 128;
  std::string quoted;
  for (std::size_t i = 1; i < command.size() && quoted.size() < kMostQuoted; ++i)
    quoted += "'" + command[i].substr(0, kMostQuoted - quoted.size()) + "' ";
  return fmt::format("ERR unknown command '{}', with args beginning with: {}",
                     command[0].substr(0, kMostQuoted), quoted);
}

}  // namespace

const std::string* Values::find(const std::string& key) const {
  const auto found = map_.find(key);
  return found != map_.end() ? &found->second : nullptr;
}

void Values::put(std::string key, std::string value) {
  const auto [place, is_new] = map_.try_emplace(std::move(key));
  text_ += (is_new ? place->first.size() : 0) + value.size() - place->second.size();
  place->second.swap(value);  // An assignment might keep the old value's memory.
}

bool Values::erase(const std::string& key) {
  const auto erased = map_.extract(key);
  if (erased) text_ -= key.size() + erased.mapped().size();
  return !erased.empty();
}

Access access_of(const Command& command) {
  const Verb* verb = verb_of(command);
  return verb != nullptr && verb->takes(command) ? verb->access : Access::none;
}

bool may_return_a_value(const Command& command) {
  const Verb* verb = verb_of(command);
  return verb != nullptr && (verb->execute == get || (verb->execute == set && command.size() > 3));
}

void Store::execute(Command&& command, std::string& out) {
  const Verb* verb = verb_of(command);
  if (verb == nullptr) return reply_error(out, describe_unknown(command));
  if (!verb->takes(command)) {
    return reply_error(out,
                       fmt::format("ERR wrong number of arguments for '{}' command", verb->name));
  }
  verb->execute(values_, std::span(command).subspan(1), out);
}

std::string Store::snapshot() const {
  std::string bytes;
  bytes.reserve(values_.bytes());
  Encoder encoder(bytes);
  for (const auto& [key, value] : values_) encoder.put(key), encoder.put(value);
  return bytes;
}

void Store::restore(std::string_view snapshot) {
  values_ = {};
  for (Decoder decoder(snapshot); !decoder.is_done();) {
    auto key = decoder.take<std::string>();
    values_.put(std::move(key), decoder.take<std::string>());
  }
}

}  // namespace kv
