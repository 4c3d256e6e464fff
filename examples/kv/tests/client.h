#pragma once

#include "weft/examples/kv/resp.h"
#include "weft/props/cluster.h"

namespace kv {

inline constexpr std::uint16_t kClientPort = 6379;

// As clients send it.
std::string to_resp(const Command& command);

// A connection to one member, made when it is needed and dropped when anything goes wrong.
class Client {
 public:
  explicit Client(weft::Node node) : node_(node) {}

  bool connect();
  // The reply as it came, or nothing if none does within a second.
  std::optional<std::string> ask(const Command& command);

 private:
  weft::Node node_;
  weft::TcpStream stream_;
};

}  // namespace kv
