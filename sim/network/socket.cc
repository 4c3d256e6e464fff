#include "weft/sim/network/socket.h"

#include <algorithm>

#include "weft/sim/world.h"

namespace weft::sim {

Result<> Socket::set_option(detail::SocketOption option, int value) {
  // Linux's own limits, under its default sysctls.
  constexpr std::size_t kLeastSend = 4608;
  constexpr std::size_t kLeastRecv = 2304;
  constexpr std::size_t kMost = 425'984;
  const std::size_t doubled = 2 * static_cast<std::size_t>(value);
  if (option == detail::SocketOption::send_buffer)
    sizes.send = std::clamp(doubled, kLeastSend, kMost);
  if (option == detail::SocketOption::recv_buffer)
    sizes.recv = std::clamp(doubled, kLeastRecv, kMost);
  make_progress();
  return {};
}

std::size_t StreamEnd::transfer_size(std::size_t most) {
  const std::uint32_t drawn = dice_.draw(Stream::network, most);
  return drawn == 0 ? most : drawn;
}

int StreamEnd::receive(Operation& operation) {
  const bool provides_buffer = operation.kind == Operation::Kind::recv_buffer;
  const std::size_t room = provides_buffer ? Buffer::kBlockSize : operation.destination.size();
  const std::size_t size = transfer_size(std::min(inbox_.size(), room));
  if (provides_buffer) {
    operation.buffer = Buffer(inbox_.front(size));
  } else {
    std::ranges::copy(inbox_.front(size), operation.destination.begin());
  }
  inbox_.pop(size);
  return static_cast<int>(size);
}

int StreamEnd::take_offer(const Operation& operation, ByteQueue& into, std::size_t room) {
  std::size_t offered = operation.source.size();
  for (auto piece = operation.more.begin(); piece != operation.more.end() && offered < room;) {
    offered += (piece++)->size();
  }
  const std::size_t size = transfer_size(std::min(offered, room));
  std::span<const std::byte> piece = operation.source;
  auto next = operation.more.begin();
  std::size_t left = size;
  for (; left > piece.size(); piece = *next++) {
    into.push(piece);
    left -= piece.size();
  }
  into.push(piece.first(left));
  return static_cast<int>(size);
}

ListeningSocket::ListeningSocket(Machine& machine, std::uint64_t id, int backlog)
    : Socket(machine, id), backlog_(std::min<unsigned>(backlog, ListenOptions().backlog)) {}

void ListeningSocket::enqueue(std::shared_ptr<StreamEnd> connection) {
  unaccepted_.push_back(std::move(connection));
  make_progress();
}

void ListeningSocket::close() {
  is_listening_ = false;
  for (const auto& orphan : std::exchange(unaccepted_, {})) orphan->abandon();
  on_room();
}

Result<> ListeningSocket::shutdown(detail::Shut /*how*/) {
  close();
  make_progress();
  return {};
}

Progress ListeningSocket::attempt(Operation& /*operation*/) {
  // Linux takes the descriptor first, so the connection stays queued.
  if (!Descriptors::has_room(machine_.process())) return -EMFILE;
  if (!is_listening_) return -EINVAL;
  if (unaccepted_.empty()) return std::nullopt;
  const int number = world().descriptors.add(std::move(unaccepted_.front()), machine_.process());
  unaccepted_.pop_front();
  on_room();
  return number;
}

}  // namespace weft::sim
