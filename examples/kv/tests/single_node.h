#pragma once

#include "weft/examples/kv/kv.h"
#include "weft/examples/kv/tests/client.h"

namespace kv {

// A store of one member, and why it last stopped.
class SingleNode {
 public:
  explicit SingleNode(std::map<std::string, std::string> files = {})
      : node(cluster_.add({.name = "kv", .workers = 1, .files = std::move(files)},
                          [this] { run(); })) {}

  weft::TcpStream connect() const {
    for (;; weft::sleep(std::chrono::milliseconds(1)).value()) {
      if (auto stream = weft::TcpStream::connect(node.address(kClientPort)))
        return std::move(*stream);
      weft::always(node.is_up(), error);
    }
  }

  static std::string read_to_end(weft::TcpStream& stream) {
    std::string text;
    for (weft::Buffer bytes; !(bytes = stream.recv().value_or(weft::Buffer())).empty();)
      text += bytes.text();
    return text;
  }

  // It reads nothing until it has sent all.
  std::string exchange(std::string_view request) const {
    weft::TcpStream stream = connect();
    std::ignore = stream.send_all(request);
    std::ignore = stream.shutdown_send();
    return read_to_end(stream);
  }

  Settings settings{.address = weft::Address::any(kClientPort), .directory = "data"};
  std::string error;

 private:
  void run() try {
    Raft raft(settings);
    LogFile log(settings);
    serve(settings, raft, log);
  } catch (const std::runtime_error& thrown) {
    error = thrown.what();
  }

  weft::Cluster cluster_;

 public:
  const weft::Node node;
};

}  // namespace kv
