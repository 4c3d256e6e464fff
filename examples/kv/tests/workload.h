// What clients do in a trial, and what a store with no faults and no concurrency would tell them.
#pragma once

#include <ostream>

#include <fmt/format.h>

#include "weft/examples/kv/resp.h"
#include "weft/props/rapidcheck.h"

namespace kv {

inline constexpr int kClients = 3;

// It takes several sectors, so that its write can be torn.
inline const std::string kLongValue(1200, 'x');

struct Step {
  int client;
  int pause_ms;
  int member;  // Whom it asks first.
  Command command;
};

inline std::ostream& operator<<(std::ostream& out, const Step& step) {
  return out << fmt::format("client {} after {} ms, to m{}: {:.12}", step.client, step.pause_ms,
                            step.member, fmt::join(step.command, " "));
}

// One key. It owes nothing to the store's own code.
struct Model {
  using Input = Command;
  using Output = std::string;

  static std::string key(const Command& command) { return command[1]; }
  bool operator==(const Model&) const = default;

  std::string apply(const Command& command) {
    if (command[0] == "SET") return value = command[2], "+OK\r\n";
    if (command[0] == "DEL") return std::exchange(value, std::nullopt) ? ":1\r\n" : ":0\r\n";
    if (command[0] == "GET")
      return value ? fmt::format("${}\r\n{}\r\n", value->size(), *value) : "$-1\r\n";
    if (value == kLongValue) return "-ERR value is not an integer or out of range\r\n";
    value = std::to_string(std::stoi(value.value_or("0")) + 1);
    return fmt::format(":{}\r\n", *value);
  }

  std::optional<std::string> value;
};

}  // namespace kv

template <>
struct rc::Arbitrary<kv::Step> {
  static Gen<kv::Step> arbitrary() {
    const auto command = [](const char* verb, const char* key, const std::string& value) {
      return std::string_view(verb) == "SET" ? kv::Command{verb, key, value}
                                             : kv::Command{verb, key};
    };
    return gen::construct<kv::Step>(
        gen::element(0, 1, 2), gen::element(0, 1, 30, 100, 300, 1500), gen::element(0, 1, 2),
        gen::apply(command, gen::element("GET", "INCR", "SET", "INCR", "SET", "DEL"),
                   gen::element("a", "b"),
                   gen::element<std::string>("100", "200", kv::kLongValue, kv::kLongValue)));
  }
};
