// TCP on one host, as Linux behaves. Latency and short transfers are choices.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "weft/runtime/platform/backend.h"
#include "weft/sim/dispatcher.h"

namespace weft::sim {

class Network {
 public:
  Network(Dispatcher& dispatcher, Timeline& timeline)
      : dispatcher_(dispatcher), timeline_(timeline) {}

  void reset();
  std::size_t open_sockets() const { return descriptors_.size(); }

  int open(Address::Family family);
  Result<> listen(int descriptor, Address address, int backlog);
  Address local_address(int descriptor) const { return descriptors_.at(descriptor)->local; }
  Result<> shutdown(int descriptor, detail::Shut how);
  void close(int descriptor);

  void submit(detail::Operation& operation, SimulatedPort& port);
  void cancel(detail::Operation& operation);

 private:
  struct Segment {
    enum class Kind : std::uint8_t { connect, data, finish, reset };

    Clock::time_point arrival;
    Kind kind;
    std::size_t size;
  };

  struct Pending {
    detail::Operation* operation;
    SimulatedPort* port;
  };

  struct Socket {
    enum class State : std::uint8_t { unconnected, listening, connecting, connected };

    Network* network;
    std::uint64_t id;
    std::uint32_t draws = 0;
    State state = State::unconnected;
    Address local;
    Address remote;
    Socket* peer = nullptr;

    // All that the peer has sent and we have not read. The first `arrived` bytes are here.
    std::deque<std::byte> bytes;
    std::size_t arrived = 0;
    std::deque<Segment> incoming;
    detail::Timer next_arrival;

    std::deque<Socket*> unaccepted;
    std::size_t backlog = 0;
    std::vector<Pending> pending;

    int error = 0;  // Told once.
    bool peer_finished = false;
    bool is_reset = false;
    bool send_is_shut = false;
    bool recv_is_shut = false;
    bool is_closed = false;
  };

  Socket& add_socket(std::uint64_t id);
  int add_descriptor(Socket& socket);
  std::uint16_t free_port();
  Socket* find_listener(const Address& address) const;
  void stop_listening(Socket& listener);

  std::uint32_t draw(Socket& socket, std::size_t bound);
  std::size_t transfer_size(Socket& socket, std::size_t most);
  void transmit(Socket& from, Socket& to, Segment::Kind kind, std::size_t size = 0);
  void enqueue(Socket& to, Segment segment);
  void deliver(Socket& socket);
  void finish_connecting(Socket& client);

  // Completes what can be.
  void make_progress(Socket& socket);
  // The result, or nothing if it has to wait.
  std::optional<int> attempt(Socket& socket, detail::Operation& operation);
  std::optional<int> accept(Socket& listener);
  std::optional<int> connect(Socket& socket, const Address& address);
  std::optional<int> recv(Socket& socket, detail::Operation& operation);
  std::optional<int> send(Socket& socket, std::span<const std::byte> bytes);

  Dispatcher& dispatcher_;
  Timeline& timeline_;
  std::vector<std::unique_ptr<Socket>> sockets_;  // Closed ones too: their peers point at them.
  std::map<int, Socket*> descriptors_;
  std::vector<int> free_descriptors_;
  std::multimap<std::uint16_t, Socket*> listeners_;
  std::uint16_t last_port_ = 0;
};

}  // namespace weft::sim
