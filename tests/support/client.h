#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <string>
#include <thread>

#include <gtest/gtest.h>

namespace weft {

// A client that owes nothing to Weft.
class Client {
 public:
  // The server's first line ends in its port.
  explicit Client(const std::string& greeting)
      : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const auto port =
        static_cast<std::uint16_t>(std::stoi(greeting.substr(greeting.rfind(':') + 1)));
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(socket_); }

  void say(const std::string& text) const {
    EXPECT_EQ(send(socket_, text.data(), text.size(), MSG_NOSIGNAL), std::ssize(text));
  }

  // Empty at the end.
  std::string hear() const {
    std::array<char, 65'536> room;
    return {room.data(), static_cast<std::size_t>(
                             std::max<ssize_t>(recv(socket_, room.data(), room.size(), 0), 0))};
  }

  void reset_on_close() const {
    const linger none{.l_onoff = 1, .l_linger = 0};
    EXPECT_EQ(setsockopt(socket_, SOL_SOCKET, SO_LINGER, &none, sizeof none), 0);
  }

  // Sends it, half-closes, and returns all that comes back.
  std::string exchange(const std::string& text) const {
    const std::jthread sender([&] {
      say(text);
      shutdown(socket_, SHUT_WR);
    });
    std::string echoed;
    for (std::string part; !(part = hear()).empty();) echoed += part;
    return echoed;
  }

 private:
  int socket_;
};

}  // namespace weft
