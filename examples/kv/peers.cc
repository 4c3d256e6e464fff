#include "weft/examples/kv/peers.h"

#include <fmt/core.h>

#include "weft/examples/kv/require.h"

namespace kv {
namespace {

using namespace std::chrono_literals;

// After a partition, a new connection gets through long before an old one's next retransmission.
constexpr weft::Clock::duration kLongestSilence = 2s;
constexpr std::uint64_t kLongestMessage = std::uint64_t{16} << 30U;

// Gives a stream's bytes in pieces of any size, and holds only those that have come.
class Reader {
 public:
  explicit Reader(weft::TcpStream& stream) : stream_(stream) {}

  // Valid until the next call. Nothing if the stream ends first.
  std::optional<std::string_view> read(std::size_t size) {
    if (bytes_.size() - used_ < size) bytes_ = bytes_.substr(std::exchange(used_, 0));
    while (bytes_.size() - used_ < size) {
      const weft::Result<weft::Buffer> more = stream_.recv();
      if (!more || more->empty()) return std::nullopt;
      bytes_ += more->text();
    }
    return std::string_view(bytes_).substr(std::exchange(used_, used_ + size), size);
  }

 private:
  weft::TcpStream& stream_;
  std::string bytes_;
  std::size_t used_ = 0;
};

}  // namespace

Peers::Peers(const Settings& settings)
    : settings_(settings),
      greeting_(fmt::format("weft-kv peer 1, of {}\n", settings.members())),
      links_(settings.peers.size()) {
  for (MemberId id = 0; id < links_.size(); ++id) {
    const std::string& text = settings.peers[id];
    if (std::ranges::count(settings.peers, text) > 1)
      throw Malformed(fmt::format("the peer '{}' is listed twice", text));
    const auto found = weft::look_up_address(text);
    if (!found && found.error() == std::errc::invalid_argument)
      throw std::system_error(found.error(), fmt::format("the peer '{}' is not HOST:PORT", text));
    // Another's name may not exist until it starts.
    if (id != settings.id) continue;
    listener_ = listen(require(found, "look up", text).front());
  }
}

void Peers::send(const Message& message) {
  if (weft::buggify()) return;
  std::ignore = links_[message.to].queue.try_send(encode(message));
}

void Peers::run(const std::function<void(Message)>& deliver) {
  if (links_.empty()) return;
  weft::TaskGroup tasks;
  for (MemberId id = 0; id < links_.size(); ++id) {
    if (id != settings_.id)
      tasks.spawn({.name = fmt::format("to{}", id)}, [this, id] { send_queued(id); });
  }
  tasks.spawn({.name = "peer"}, [&] {
    weft::accept_each(listener_, [&](weft::TcpStream stream) { receive(stream, deliver); },
                      {.name = "from"});
  });
  tasks.join();
}

void Peers::send_queued(MemberId to) {
  Link& link = links_[to];
  std::optional<weft::TcpStream> stream;
  while (const weft::Result<std::string> message = link.queue.recv()) {
    if (!stream || weft::Clock::now() - link.last_heard > kLongestSilence) {
      stream = dial(to);
      link.last_heard = weft::Clock::now();
    }
    if (stream && stream->send_all({encode(message->size()), *message})) continue;
    stream.reset();
    while (link.queue.try_recv()) {  // They are stale by now.
    }
  }
}

std::optional<weft::TcpStream> Peers::dial(MemberId to) const {
  const auto found = weft::look_up_address(settings_.peers[to], kLongestSilence);
  for (const weft::Address& address : found.value_or(std::vector<weft::Address>())) {
    auto stream = weft::TcpStream::connect(address, kLongestSilence);
    if (stream && stream->send_all(greeting_)) return std::move(*stream);
  }
  return std::nullopt;
}

void Peers::receive(weft::TcpStream& stream, const std::function<void(Message)>& deliver) try {
  std::ignore = stream.set_keep_alive(60s);  // A peer that loses power says no goodbye.
  Reader reader(stream);
  if (reader.read(greeting_.size()).value_or(greeting_) != greeting_)
    throw Malformed("it is no member of a cluster of this size and version");
  while (const auto prefix = reader.read(sizeof(std::uint64_t))) {
    const auto size = Decoder(*prefix).take<std::uint64_t>();
    if (size > kLongestMessage) throw Malformed("a message is too long");
    const auto bytes = reader.read(size);
    if (!bytes) return;
    auto message = Decoder(*bytes).take<Message>();
    if (message.to != settings_.id || message.from == settings_.id || message.from >= links_.size())
      throw Malformed("its list of peers is not ours");
    links_[message.from].last_heard = weft::Clock::now();
    deliver(std::move(message));
  }
} catch (const Malformed& error) {
  weft::log(weft::LogLevel::warning, "drops a connection to the peers' port: ", error.what());
}

}  // namespace kv
