#include "weft/examples/kv/connection.h"

#include <span>

namespace kv {
namespace {

using namespace std::chrono_literals;

// These bound the memory that one client can take.
constexpr std::size_t kMostOutput = std::size_t{64} * 1024;
constexpr std::size_t kMostValuesOfAnEntry = 8;
constexpr std::size_t kMostBuffersAhead = 4096;

constexpr auto kGraceAtShutdown = 3s;

class Connection {
 public:
  Connection(Member& member, weft::TcpStream stream)
      : member_(member), stream_(std::move(stream)) {}

  void serve() {
    CommandParser parser;
    std::vector<Command> commands;
    while (!is_broken_ && (!input_.empty() || receive())) {
      const CommandParser::Status parsed = parser.feed(input_.front().text(), commands);
      input_.pop_front();
      for (std::span rest(commands); !rest.empty() && !is_broken_;)
        rest = rest.subspan(access_of(rest[0]) == Access::write ? write(rest) : read(rest));
      commands.clear();
      if (!parsed) return hang_up(parsed.error());
      flush();
    }
    if (weft::is_cancelled()) linger(10ms);
  }

 private:
  bool receive() {
    weft::Result<weft::Buffer> bytes = stream_.recv();
    if (!bytes || bytes->empty()) return false;
    input_.push_back(std::move(*bytes));
    return true;
  }

  // These two answer some first commands, and return how many.

  // They become one entry. Reads among them go too, so as not to cost a sync each.
  std::size_t write(std::span<Command> commands) {
    std::string entry;
    std::size_t count = 0;
    for (std::size_t values = 0; count < commands.size() && values < kMostValuesOfAnEntry;
         ++count) {
      Encoder(entry).put(commands[count]);
      values += may_return_a_value(commands[count]) ? 1 : 0;
    }
    if (const Member::Answer<std::string> replies = member_.write(std::move(entry))) {
      output_ += *replies;
    } else {
      for (Command& command : commands.first(count)) refuse(std::move(command), replies.error());
    }
    if (output_.size() > kMostOutput) flush();
    return count;
  }

  // They had all been sent before the first was answered, so catching up once does for all.
  std::size_t read(std::span<Command> commands) {
    std::optional<Member::Answer<void>> caught_up;
    std::size_t count = 0;
    for (; count < commands.size() && !is_broken_; ++count) {
      const Access access = access_of(commands[count]);
      if (access == Access::write) break;
      if (access == Access::read && !caught_up) caught_up = member_.catch_up();
      if (caught_up && !*caught_up) {
        refuse(std::move(commands[count]), caught_up->error());
      } else {
        member_.store().execute(std::move(commands[count]), output_);
      }
      if (output_.size() > kMostOutput) flush();
    }
    return count;
  }

  void refuse(Command&& command, const std::string& error) {
    if (access_of(command) != Access::none) return reply_error(output_, error);
    member_.store().execute(std::move(command), output_);
  }

  void flush() {
    if (output_.empty()) return;
    weft::SendResult sent;
    {
      const weft::Shield shield;
      sent = stream_.send_all(output_, 100ms);
    }
    if (!sent && sent.error().code == weft::Error::timed_out) {
      // A client may send a long pipeline before it reads anything, and must not wait for us.
      weft::TaskGroup reader;
      reader.spawn([this] {
        while (input_.size() < kMostBuffersAhead && receive()) {
        }
      });
      sent = send_rest(sent, {});
      reader.cancel();
    }
    if (!sent && sent.error().code == weft::Error::cancelled) {
      const weft::Shield shield;
      sent = send_rest(sent, kGraceAtShutdown);
    }
    is_broken_ = !sent;
    output_.clear();
    if (output_.capacity() > 2 * kMostOutput) output_.shrink_to_fit();
  }

  weft::SendResult send_rest(const weft::SendResult& failed, weft::Deadline deadline) {
    return stream_.send_all(output_.erase(0, failed.error().sent), deadline);
  }

  void hang_up(const std::string& error) {
    reply_error(output_, error);
    flush();
    linger(1s);
  }

  // To close with bytes unread would reset the connection, and the client might miss replies. So
  // read until it is quiet, for a second at most.
  void linger(weft::Clock::duration quiet) {
    const weft::Shield shield;
    std::ignore = stream_.shutdown_send();
    for (const auto end = weft::Clock::now() + 1s; weft::Clock::now() < end;) {
      if (stream_.recv(quiet).value_or(weft::Buffer()).empty()) break;
    }
  }

  Member& member_;
  weft::TcpStream stream_;
  std::deque<weft::Buffer> input_;
  std::string output_;
  bool is_broken_ = false;
};

}  // namespace

void serve_client(Member& member, weft::TcpStream stream) {
  Connection(member, std::move(stream)).serve();
}

}  // namespace kv
