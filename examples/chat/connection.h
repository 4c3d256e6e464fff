#pragma once

#include "weft/examples/chat/adder.h"
#include "weft/examples/chat/room.h"

namespace chat {

// One client. It takes no more news or requests while it has something unsent, so a client that
// never reads holds up only itself, with little memory.
class Connection {
 public:
  static constexpr std::size_t kLongestLine = 1024;

  Connection(weft::TcpStream stream, unsigned guest) : stream_(std::move(stream)), guest_(guest) {}

  weft::Next init() { return advance(); }
  weft::Next on(weft::Received received);
  weft::Next on(weft::Sent sent);
  weft::Next on(weft::Reply<Listen> reply);
  weft::Next on(const weft::Reply<Say>& reply);
  weft::Next on(const weft::Reply<Add>& reply);
  weft::Next on(weft::Shutdown /*shutdown*/) { return leave("* the server is shutting down\n"); }

 private:
  weft::Next advance();
  weft::Next leave(std::string_view farewell);
  bool take_line();
  void ask(std::string line);

  weft::TcpStream stream_;
  unsigned guest_;
  std::string unread_;
  std::string unsent_;
  std::optional<std::uint64_t> next_line_;
  bool is_receiving_ = false;
  bool is_sending_ = false;
  bool is_listening_ = false;
  bool is_asking_ = false;
  bool is_leaving_ = false;
};

}  // namespace chat
