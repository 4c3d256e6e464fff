// Carries Raft's messages: a connection to each other member, and one from each.
#pragma once

#include <deque>
#include <functional>

#include "weft/examples/kv/settings.h"
#include "weft/runtime/fiber.h"

namespace kv {

class Peers {
 public:
  // It listens at once. Throws if it cannot, or if an address is malformed or repeated.
  explicit Peers(const Settings& settings);

  // Never waits. A message that cannot go is dropped, and Raft will repeat it.
  void send(const Message& message);
  // Until it is cancelled.
  void run(const std::function<void(Message)>& deliver);

 private:
  struct Link {
    weft::Channel<std::string> queue{64};
    weft::Clock::time_point last_heard;
  };

  void send_queued(MemberId to);
  std::optional<weft::TcpStream> dial(MemberId to) const;
  void receive(weft::TcpStream& stream, const std::function<void(Message)>& deliver);

  const Settings& settings_;
  std::string greeting_;
  weft::TcpListener listener_;
  std::deque<Link> links_;  // By id.
};

}  // namespace kv
