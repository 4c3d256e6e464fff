#include "weft/examples/chat/connection.h"

#include <algorithm>
#include <cctype>

namespace chat {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kAddCommand = "/add ";
constexpr std::string_view kNoSum = "* no sum this time\n";
constexpr std::string_view kNoRoom = "* the room is closed\n";

}  // namespace

weft::Next Connection::on(weft::Received received) {
  is_receiving_ = false;
  if (!received.bytes || received.bytes->empty()) return leave("");
  unread_ += received.bytes->text();
  return advance();
}

weft::Next Connection::on(weft::Sent sent) {
  is_sending_ = false;
  return sent.error ? weft::done : advance();
}

weft::Next Connection::on(weft::Reply<Listen> reply) {
  is_listening_ = false;
  if (!reply.result) return leave(kNoRoom);
  if (!is_leaving_) unsent_ += reply.result->text;
  next_line_ = reply.result->next;
  return advance();
}

weft::Next Connection::on(const weft::Reply<Say>& reply) {
  is_asking_ = false;
  return reply.result ? advance() : leave(kNoRoom);
}

weft::Next Connection::on(const weft::Reply<Add>& reply) {
  is_asking_ = false;
  unsent_ += reply.result ? "* " + std::to_string(*reply.result) + '\n' : kNoSum;
  return advance();
}

weft::Next Connection::leave(std::string_view farewell) {
  if (!std::exchange(is_leaving_, true)) unsent_ += farewell;
  return advance();
}

// Starts whatever can be started.
weft::Next Connection::advance() {
  while (!is_leaving_ && next_line_ && !is_asking_ && unsent_.empty() && !is_receiving_) {
    if (take_line()) continue;
    // Only a drain refuses it, and Shutdown comes with that.
    is_receiving_ = weft::stage::recv(*this, stream_).has_value();
    break;
  }
  if (!is_sending_ && !unsent_.empty() &&
      weft::stage::send(*this, stream_, weft::Buffer(unsent_))) {
    is_sending_ = true;
    unsent_.clear();
  }
  if (is_leaving_ && !is_sending_) return weft::done;
  if (!is_leaving_ && !is_listening_ && !is_sending_ && unsent_.empty()) {
    is_listening_ = weft::resolve<Room>(Room::kName).call(*this, Listen{next_line_}).has_value();
    if (!is_listening_) return leave(kNoRoom);
  }
  return is_sending_ || is_receiving_ ? weft::wait_io_or_message : weft::wait_message;
}

// Returns false if more bytes are needed.
bool Connection::take_line() {
  const std::size_t end = unread_.find('\n');
  if (std::min(end, unread_.size()) > kLongestLine) {
    unsent_ = "* a line may have 1024 bytes\n";
    return is_leaving_ = true;
  }
  if (end == std::string::npos) return false;
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  // So that nobody can steer another's terminal. It also drops the CR of a CRLF.
  std::erase_if(line, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\t'; });
  if (!line.empty()) ask(std::move(line));
  return true;
}

void Connection::ask(std::string line) {
  if (line.starts_with(kAddCommand)) {
    Add request{line.substr(kAddCommand.size())};
    is_asking_ = weft::resolve<Adder>(Adder::kName).call(*this, std::move(request), 1s).has_value();
    if (!is_asking_) unsent_ = kNoSum;
  } else {
    Say request{"guest " + std::to_string(guest_) + ": " + std::move(line) + '\n'};
    is_asking_ = weft::resolve<Room>(Room::kName).call(*this, std::move(request)).has_value();
    if (!is_asking_) unsent_ = kNoRoom;
    is_leaving_ = !is_asking_;
  }
}

}  // namespace chat
