#include "weft/examples/kv/tests/client.h"

#include <algorithm>

#include <fmt/core.h>

namespace kv {

using namespace std::chrono_literals;

std::string to_resp(const Command& command) {
  std::string bytes = fmt::format("*{}\r\n", command.size());
  for (const std::string& word : command) reply_string(bytes, &word);
  return bytes;
}

bool Client::connect() {
  if (!stream_.is_open())
    stream_ =
        weft::TcpStream::connect(node_.address(kClientPort), 200ms).value_or(weft::TcpStream());
  return stream_.is_open();
}

std::optional<std::string> Client::ask(const Command& command) {
  // The values that it is used for have no line ends.
  const auto is_whole = [](const std::string& reply) {
    const bool is_bulk = reply.starts_with('$') && !reply.starts_with("$-");
    return std::ranges::count(reply, '\n') == (is_bulk ? 2 : 1);
  };
  const weft::Deadline deadline = 1s;
  std::string reply;
  for (bool goes_on = connect() && stream_.send_all(to_resp(command), deadline); goes_on;) {
    const weft::Buffer bytes = stream_.recv(deadline).value_or(weft::Buffer());
    reply += bytes.text();
    if (is_whole(reply)) return reply;
    goes_on = !bytes.empty();
  }
  stream_.close();
  return std::nullopt;
}

}  // namespace kv
