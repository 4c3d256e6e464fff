// The I/O workloads on a bare liburing loop, with the ring flags and socket options that Weft uses.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <array>
#include <vector>

#include <liburing.h>

#include "weft/tools/bench/io_workloads.h"

namespace bench {
namespace {

class Ring {
 public:
  Ring() {
    require(io_uring_queue_init(256, &ring_,
                                IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN) == 0,
            "io_uring was refused");
    io_uring_register_ring_fd(&ring_);
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { io_uring_queue_exit(&ring_); }

  template <class... Parameters, class... Arguments>
  void start(int tag, void (*prepare)(io_uring_sqe*, Parameters...), Arguments... arguments) {
    io_uring_sqe* entry = io_uring_get_sqe(&ring_);
    prepare(entry, arguments...);
    entry->user_data = tag;
  }

  // Calls handle(tag, result) for each completion, until `left` is 0.
  template <class Handle>
  void run(const long& left, Handle handle) {
    while (left > 0) {
      io_uring_submit_and_wait(&ring_, 1);
      unsigned head = 0;
      unsigned count = 0;
      io_uring_cqe* done = nullptr;
      io_uring_for_each_cqe(&ring_, head, done) {
        require(done->res >= 0, "an operation failed");
        handle(static_cast<int>(done->user_data), done->res);
        ++count;
      }
      io_uring_cq_advance(&ring_, count);
    }
  }

 private:
  io_uring ring_{};
};

int open_socket(int type) {
  const int made = socket(AF_INET, type | SOCK_CLOEXEC, 0);
  const int on = 1;
  if (type == SOCK_STREAM) setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return made;
}

struct Bound {
  explicit Bound(int type = SOCK_DGRAM) : socket(open_socket(type)) {
    require(bind(socket, get(), size) == 0 && getsockname(socket, get(), &size) == 0,
            "cannot bind");
    if (type == SOCK_STREAM) listen(socket, 4096);
  }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&address); }

  int socket;
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
};

Measurement bulk(Parameters parameters) {
  enum : std::uint8_t { kSend, kRecv };
  Bound server(SOCK_STREAM);
  const int near = open_socket(SOCK_STREAM);
  require(connect(near, server.get(), server.size) == 0, "cannot connect");
  const int far = accept(server.socket, nullptr, nullptr);
  std::vector<char> out(kChunk);
  std::vector<char> in(kChunk);
  long unsent = parameters.n * static_cast<long>(kChunk);
  long unreceived = unsent;
  Ring ring;
  const auto go_on = [&](int tag, int count) {
    (tag == kRecv ? unreceived : unsent) -= count;
    if (tag == kRecv && unreceived > 0)
      ring.start(kRecv, io_uring_prep_recv, far, in.data(), kChunk, 0);
    if (tag == kSend && unsent > 0)
      ring.start(kSend, io_uring_prep_send, near, out.data(), std::min<std::size_t>(kChunk, unsent),
                 MSG_NOSIGNAL);
  };
  const Stopwatch stopwatch;
  go_on(kSend, 0);
  go_on(kRecv, 0);
  ring.run(unreceived, go_on);
  return stopwatch.nanoseconds_each(parameters.n);
}

template <bool kIsMultishot>
Measurement accepts(Parameters parameters) {
  constexpr int kAccept = 0;  // Any other tag is a client's socket.
  Bound server(SOCK_STREAM);
  long undialled = parameters.n;
  long left = 2 * parameters.n;
  Ring ring;
  const auto dial = [&] {
    if (undialled-- <= 0) return;
    const int client = open_socket(SOCK_STREAM);
    ring.start(client, io_uring_prep_connect, client, server.get(), server.size);
  };
  const auto await_client = [&] {
    ring.start(kAccept, kIsMultishot ? io_uring_prep_multishot_accept : io_uring_prep_accept,
               server.socket, nullptr, nullptr, SOCK_CLOEXEC);
  };
  const Stopwatch stopwatch;
  for (int i = 0; i < (kIsMultishot ? 1 : kClients); ++i) await_client();
  for (int i = 0; i < kClients; ++i) dial();
  ring.run(left, [&](int tag, int result) {
    --left;
    const linger none{.l_onoff = 1, .l_linger = 0};
    const int socket = tag == kAccept ? result : tag;
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &none, sizeof none);
    close(socket);
    if (tag != kAccept) return;
    if (!kIsMultishot) await_client();
    dial();
  });
  return stopwatch.nanoseconds_each(parameters.n);
}

// Each socket sends a datagram to itself, and receives it.
Measurement udp(Parameters parameters) {
  struct Station : Bound {
    std::array<char, kDatagram> bytes{};
    iovec piece{bytes.data(), bytes.size()};
    msghdr message{.msg_name = &address, .msg_namelen = size, .msg_iov = &piece, .msg_iovlen = 1};
    bool is_sending = false;
  };
  std::array<Station, kClients> stations;
  long left = 2 * parameters.n;
  Ring ring;
  const auto go_on = [&](int tag) {
    Station& station = stations.at(tag);
    station.is_sending = !station.is_sending;
    station.is_sending
        ? ring.start(tag, io_uring_prep_sendmsg, station.socket, &station.message, MSG_NOSIGNAL)
        : ring.start(tag, io_uring_prep_recvmsg, station.socket, &station.message, 0);
  };
  const Stopwatch stopwatch;
  for (int i = 0; i < kClients; ++i) go_on(i);
  ring.run(left, [&](int tag, int /*size*/) { --left, go_on(tag); });
  return stopwatch.nanoseconds_each(parameters.n);
}

template <bool kIsDirect>
Measurement reads(Parameters parameters) {
  const ScratchFile scratch(blocks_for(parameters.n));
  const int file = open(ScratchFile::kPath, O_RDONLY | (kIsDirect ? O_DIRECT : 0));
  fsync(file);
  alignas(kBlock) static std::array<std::array<char, kBlock>, kReaders> blocks;
  long started = 0;
  long left = parameters.n;
  Ring ring;
  const auto go_on = [&](int tag) {
    if (started < parameters.n)
      ring.start(tag, io_uring_prep_read, file, blocks.at(tag).data(), kBlock,
                 scattered_offset(started++, parameters.n));
  };
  const Stopwatch stopwatch;
  for (int i = 0; i < kReaders; ++i) go_on(i);
  ring.run(left, [&](int tag, int /*size*/) { --left, go_on(tag); });
  return stopwatch.nanoseconds_each(parameters.n);
}

Measurement appends(Parameters parameters) {
  const ScratchFile scratch(0);
  const int file = open(ScratchFile::kPath, O_WRONLY | O_APPEND);
  const std::string block(kBlock, 'x');
  long left = 2 * parameters.n;
  Ring ring;
  const auto go_on = [&] {
    if (left == 0) return;
    left % 2 == 0 ? ring.start(0, io_uring_prep_write, file, block.data(), kBlock, 0)
                  : ring.start(0, io_uring_prep_fsync, file, 0);
  };
  const Stopwatch stopwatch;
  go_on();
  ring.run(left, [&](int /*tag*/, int /*result*/) { --left, go_on(); });
  return stopwatch.nanoseconds_each(parameters.n);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("bare-liburing",
             {{"bulk", bulk},
              {"accept", accepts<false>},
              {"accept-multishot", accepts<true>},
              {"udp", udp},
              {"read", reads<true>},
              {"read-cached", reads<false>},
              {"append", appends}},
             argc, argv);
}
