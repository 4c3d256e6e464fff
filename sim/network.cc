#include "weft/sim/network.h"

#include <algorithm>

#include "weft/sim/port.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using detail::failure;
using detail::from_errno;
using detail::Operation;

// The sender's buffer and the receiver's together.
constexpr std::size_t kWindow = std::size_t{64} * 1024;
constexpr Clock::duration kLeastLatency = 10us;
constexpr std::size_t kLatencyDoublings = 9;
constexpr Clock::duration kConnectRetry = 1s;
constexpr int kFirstDescriptor = 3;
constexpr std::uint16_t kFirstFreePort = 32768;
constexpr std::uint16_t kFreePorts = 28232;

bool is_wildcard(const Address& address) { return address.bytes == Address().bytes; }

Address loopback(Address::Family family) {
  if (family == Address::Family::v4) return Address::loopback();
  Address address{.family = family};
  address.bytes.back() = 1;
  return address;
}

bool is_local(const Address& address) {
  if (address.family == Address::Family::v4 &&
      address.bytes[0] == loopback(address.family).bytes[0]) {
    return true;
  }
  return is_wildcard(address) || address.bytes == loopback(address.family).bytes;
}

// The IPv6 wildcard takes IPv4 too.
bool covers(const Address& bound, const Address& address) {
  if (is_wildcard(bound)) {
    return bound.family == Address::Family::v6 || bound.family == address.family;
  }
  return bound.family == address.family && bound.bytes == address.bytes;
}

}  // namespace

void Network::reset() {
  if (sockets_.empty()) return;
  sockets_.clear();
  descriptors_.clear();
  free_descriptors_.clear();
  listeners_.clear();
  last_port_ = 0;
}

Network::Socket& Network::add_socket(std::uint64_t id) {
  Socket& socket =
      *sockets_.emplace_back(std::make_unique<Socket>(Socket{.network = this, .id = id}));
  socket.next_arrival.callback = {[](void* target, std::uint64_t) {
                                    auto& self = *static_cast<Socket*>(target);
                                    self.network->deliver(self);
                                  },
                                  &socket, 0};
  return socket;
}

int Network::add_descriptor(Socket& socket) {
  int number = kFirstDescriptor + static_cast<int>(descriptors_.size());
  if (!free_descriptors_.empty()) {
    number = free_descriptors_.back();
    free_descriptors_.pop_back();
  }
  descriptors_[number] = &socket;
  return number;
}

int Network::open(Address::Family family) {
  Socket& socket = add_socket(dispatcher_.next_id());
  socket.local.family = family;
  return add_descriptor(socket);
}

std::uint16_t Network::free_port() {
  std::uint16_t port = 0;
  do {
    port = kFirstFreePort + last_port_++ % kFreePorts;
  } while (listeners_.contains(port));
  return port;
}

Network::Socket* Network::find_listener(const Address& address) const {
  for (auto [entry, end] = listeners_.equal_range(address.port); entry != end; ++entry) {
    if (covers(entry->second->local, address) || covers(address, entry->second->local)) {
      return entry->second;
    }
  }
  return nullptr;
}

Result<> Network::listen(int descriptor, Address address, int backlog) {
  constexpr unsigned kLargestBacklog = 4096;
  if (!is_local(address)) return failure(from_errno(EADDRNOTAVAIL));
  if (address.port == 0) address.port = free_port();
  if (find_listener(address) != nullptr) return failure(from_errno(EADDRINUSE));
  Socket& socket = *descriptors_.at(descriptor);
  socket.state = Socket::State::listening;
  socket.local = address;
  socket.backlog = std::min(static_cast<unsigned>(backlog), kLargestBacklog);
  listeners_.emplace(address.port, &socket);
  return {};
}

void Network::stop_listening(Socket& listener) {
  std::erase_if(listeners_, [&](const auto& entry) { return entry.second == &listener; });
  listener.state = Socket::State::unconnected;
  for (Socket* orphan : std::exchange(listener.unaccepted, {})) {
    orphan->is_closed = true;
    transmit(*orphan, *orphan->peer, Segment::Kind::reset);
  }
}

Result<> Network::shutdown(int descriptor, detail::Shut how) {
  Socket& socket = *descriptors_.at(descriptor);
  if (socket.state == Socket::State::listening) {
    stop_listening(socket);
  } else if (socket.state != Socket::State::connected || socket.is_reset ||
             (socket.send_is_shut && socket.peer_finished)) {
    return failure(from_errno(ENOTCONN));
  } else {
    if (!std::exchange(socket.send_is_shut, true)) {
      transmit(socket, *socket.peer, Segment::Kind::finish);
    }
    socket.recv_is_shut |= how == detail::Shut::both;
  }
  make_progress(socket);
  return {};
}

void Network::close(int descriptor) {
  Socket& socket = *descriptors_.extract(descriptor).mapped();
  free_descriptors_.push_back(descriptor);
  if (!socket.pending.empty()) {
    dispatcher_.fail(FailureKind::trap, "a socket was closed under an operation");
  }
  socket.is_closed = true;
  if (socket.state == Socket::State::listening) stop_listening(socket);
  if (socket.state != Socket::State::connected || socket.is_reset) return;
  if (socket.arrived != 0) {
    transmit(socket, *socket.peer, Segment::Kind::reset);
  } else if (!socket.send_is_shut) {
    transmit(socket, *socket.peer, Segment::Kind::finish);
  }
}

std::uint32_t Network::draw(Socket& socket, std::size_t bound) {
  return dispatcher_.draw({socket.id, socket.draws++, Stream::network}, bound);
}

std::size_t Network::transfer_size(Socket& socket, std::size_t most) {
  const std::uint32_t drawn = draw(socket, most);
  return drawn == 0 ? most : drawn;
}

void Network::transmit(Socket& from, Socket& to, Segment::Kind kind, std::size_t size) {
  enqueue(to,
          {timeline_.now() + kLeastLatency * (1U << draw(from, kLatencyDoublings)), kind, size});
}

void Network::enqueue(Socket& to, Segment segment) {
  if (to.incoming.empty()) timeline_.set(to.next_arrival, segment.arrival);
  to.incoming.push_back(segment);
}

void Network::deliver(Socket& socket) {
  const Segment segment = socket.incoming.front();
  socket.incoming.pop_front();
  if (!socket.incoming.empty()) timeline_.set(socket.next_arrival, socket.incoming.front().arrival);
  if (socket.is_reset) return;

  if (segment.kind == Segment::Kind::connect) {
    if (!socket.is_closed) finish_connecting(socket);
  } else if (segment.kind == Segment::Kind::finish) {
    socket.peer_finished = true;
  } else if (segment.kind == Segment::Kind::reset) {
    socket.is_reset = true;
    socket.error = socket.peer_finished ? EPIPE : ECONNRESET;
  } else if (socket.is_closed) {
    socket.is_reset = true;
    transmit(socket, *socket.peer, Segment::Kind::reset);
  } else {
    socket.arrived += segment.size;
  }
  make_progress(socket);
}

void Network::finish_connecting(Socket& client) {
  Socket* listener = find_listener(client.remote);
  if (listener == nullptr) {
    client.state = Socket::State::unconnected;
    client.error = ECONNREFUSED;
    return;
  }
  if (listener->unaccepted.size() > listener->backlog) {
    return enqueue(client, {timeline_.now() + kConnectRetry, Segment::Kind::connect, 0});
  }
  Socket& server = add_socket(client.id + 1);
  server.state = client.state = Socket::State::connected;
  server.local = client.remote;
  server.peer = &client;
  client.peer = &server;
  listener->unaccepted.push_back(&server);
  make_progress(*listener);
}

void Network::submit(Operation& operation, SimulatedPort& port) {
  Socket& socket = *descriptors_.at(operation.descriptor);
  socket.pending.push_back({&operation, &port});
  make_progress(socket);
}

void Network::cancel(Operation& operation) {
  std::vector<Pending>& pending = descriptors_.at(operation.descriptor)->pending;
  const auto found = std::ranges::find(pending, &operation, &Pending::operation);
  if (found == pending.end()) return;  // It has completed, and the cancel has lost.
  found->port->complete(operation, -ECANCELED);
  pending.erase(found);
}

void Network::make_progress(Socket& socket) {
  const std::size_t unread = socket.arrived;
  std::erase_if(socket.pending, [&](const Pending& pending) {
    const std::optional<int> result = attempt(socket, *pending.operation);
    if (result) pending.port->complete(*pending.operation, *result);
    return result.has_value();
  });
  if (socket.arrived < unread) make_progress(*socket.peer);
}

std::optional<int> Network::attempt(Socket& socket, Operation& operation) {
  switch (operation.kind) {
    case Operation::Kind::accept:
      return accept(socket);
    case Operation::Kind::connect:
      return connect(socket, operation.address);
    case Operation::Kind::send:
      return send(socket, operation.source);
    default:
      return recv(socket, operation);
  }
}

std::optional<int> Network::accept(Socket& listener) {
  if (listener.state != Socket::State::listening) return -EINVAL;
  if (listener.unaccepted.empty()) return std::nullopt;
  Socket& accepted = *listener.unaccepted.front();
  listener.unaccepted.pop_front();
  return add_descriptor(accepted);
}

std::optional<int> Network::connect(Socket& socket, const Address& address) {
  if (socket.state == Socket::State::connected) return 0;
  if (socket.error != 0) return -std::exchange(socket.error, 0);
  if (socket.state == Socket::State::connecting) return std::nullopt;
  if (!is_local(address)) return -ENETUNREACH;
  socket.state = Socket::State::connecting;
  socket.local = loopback(address.family);
  socket.remote = is_wildcard(address) ? socket.local : address;
  socket.remote.port = address.port;
  socket.local.port = free_port();
  transmit(socket, socket, Segment::Kind::connect);
  return std::nullopt;
}

std::optional<int> Network::recv(Socket& socket, Operation& operation) {
  if (socket.arrived == 0) {
    if (socket.peer_finished) return 0;
    if (socket.error != 0) return -std::exchange(socket.error, 0);
    if (socket.is_reset || socket.recv_is_shut) return 0;
    return std::nullopt;
  }
  const bool provides_buffer = operation.kind == Operation::Kind::recv_buffer;
  const std::size_t room = provides_buffer ? Buffer::kBlockSize : operation.destination.size();
  const std::size_t size = transfer_size(socket, std::min(socket.arrived, room));
  if (provides_buffer) operation.buffer = Buffer(size);
  const auto end = socket.bytes.begin() + static_cast<std::ptrdiff_t>(size);
  std::copy(socket.bytes.begin(), end,
            (provides_buffer ? operation.buffer.bytes() : operation.destination).data());
  socket.bytes.erase(socket.bytes.begin(), end);
  socket.arrived -= size;
  return size;
}

std::optional<int> Network::send(Socket& socket, std::span<const std::byte> bytes) {
  if (socket.error != 0) return -std::exchange(socket.error, 0);
  if (socket.is_reset || socket.send_is_shut) return -EPIPE;
  if (bytes.empty()) return 0;
  Socket& peer = *socket.peer;
  if (peer.bytes.size() == kWindow) return std::nullopt;
  const std::size_t size =
      transfer_size(socket, std::min(bytes.size(), kWindow - peer.bytes.size()));
  peer.bytes.insert(peer.bytes.end(), bytes.data(), bytes.data() + size);
  transmit(socket, peer, Segment::Kind::data, size);
  return size;
}

}  // namespace weft::sim
