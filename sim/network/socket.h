// What the kinds of simulated socket share.
#pragma once

#include <deque>

#include "weft/sim/device.h"
#include "weft/sim/dice.h"
#include "weft/sim/network/byte_queue.h"

namespace weft::sim {

class Machine;

// Of a socket that is not TCP's.
inline constexpr std::size_t kUsualBuffer = 212'992;

struct BufferSizes {
  std::size_t send = std::size_t{64} * 1024;
  std::size_t recv = std::size_t{64} * 1024;
};

class Socket : public Device {
 public:
  Socket(Machine& machine, std::uint64_t id) : machine_(machine), dice_{id} {}

  Result<> set_option(detail::SocketOption option, int value) override;

  BufferSizes sizes;

 protected:
  // Linux tells an error once.
  int take_error() { return -std::exchange(error_, 0); }

  Machine& machine_;
  Dice dice_;
  int error_ = 0;
};

// One end of a connection. Each transfer may be short.
class StreamEnd : public Socket {
 public:
  using Socket::Socket;

  // Its listener has closed before accepting it.
  virtual void abandon() = 0;

 protected:
  // The inbox must not be empty.
  int receive(Operation& operation);
  // Moves some of what a send offers, and at most `room`, which is not 0.
  int take_offer(const Operation& operation, ByteQueue& into, std::size_t room);

  ByteQueue inbox_;
  bool send_is_shut_ = false;
  bool recv_is_shut_ = false;

 private:
  std::size_t transfer_size(std::size_t most);
};

class ListeningSocket : public Socket {
 public:
  ListeningSocket(Machine& machine, std::uint64_t id, int backlog);

  bool is_listening() const { return is_listening_; }
  bool is_full() const { return unaccepted_.size() > backlog_; }
  void enqueue(std::shared_ptr<StreamEnd> connection);

  void close() override;
  Result<> shutdown(detail::Shut how) override;

 private:
  Progress attempt(Operation& operation) override;
  virtual void on_room() {}

  std::deque<std::shared_ptr<StreamEnd>> unaccepted_;
  std::size_t backlog_;
  bool is_listening_ = true;
};

}  // namespace weft::sim
