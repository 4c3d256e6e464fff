// Loopback sockets and a tuned io_uring, for the load generator and the bare echo server.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <atomic>
#include <span>

#include <liburing.h>

#include "weft/tools/bench/bench.h"

namespace bench {

inline sockaddr_in loopback(std::uint16_t port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
}

// Accepted sockets inherit its TCP_NODELAY.
inline int tcp_socket() {
  const int made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  require(made >= 0 && setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0,
          "no socket");
  return made;
}

inline int listen_on(std::uint16_t port) {
  const int listener = tcp_socket();
  const sockaddr_in address = loopback(port);
  require(bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
              listen(listener, SOMAXCONN) == 0,
          "cannot listen");
  return listener;
}

// It has registered files and provided buffers. Sockets are known by their slots.
class EchoRing {
 public:
  static constexpr unsigned kEntries = 4096;
  static constexpr unsigned kSlots = 1024;  // They count against the limit on open files.

  EchoRing() {
    require(io_uring_queue_init(kEntries, &ring,
                                IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN) == 0,
            "no ring");
    io_uring_buf_reg offered{.ring_addr = reinterpret_cast<std::uintptr_t>(offered_.data()),
                             .ring_entries = kEntries};
    require(io_uring_register_files_sparse(&ring, kSlots) == 0 &&
                io_uring_register_buf_ring(&ring, &offered, 0) == 0 &&
                io_uring_register_ring_fd(&ring) == 1,
            "cannot register");
    for (unsigned id = 0; id < kEntries; ++id) recycle(id);
  }

  static unsigned buffer_of(const io_uring_cqe& received) {
    return received.flags >> IORING_CQE_BUFFER_SHIFT;
  }
  std::span<const char> bytes_of(const io_uring_cqe& received) const {
    return std::span(buffers_.at(buffer_of(received))).first(received.res);
  }

  // The ring's tail overlays the first entry's reserved field.
  void recycle(unsigned buffer) {
    io_uring_buf& offer = offered_.at(tail_ % kEntries);
    offer.addr = reinterpret_cast<std::uintptr_t>(buffers_.at(buffer).data());
    offer.len = buffers_[0].size();
    offer.bid = buffer;
    std::atomic_ref(offered_[0].resv).store(++tail_, std::memory_order_release);
  }

  io_uring_sqe* entry() {
    if (io_uring_sq_space_left(&ring) == 0) io_uring_submit(&ring);
    return io_uring_get_sqe(&ring);
  }

  void keep_receiving(int slot, std::uint64_t tag) {
    io_uring_sqe* receive = entry();
    io_uring_prep_recv_multishot(receive, slot, nullptr, 0, 0);
    io_uring_sqe_set_data64(receive, tag);
    receive->flags |= IOSQE_FIXED_FILE | IOSQE_BUFFER_SELECT;
  }

  void send(int slot, std::span<const char> bytes, std::uint64_t tag, unsigned flags = 0) {
    io_uring_sqe* sending = entry();
    io_uring_prep_send(sending, slot, bytes.data(), bytes.size(), MSG_WAITALL | MSG_NOSIGNAL);
    io_uring_sqe_set_data64(sending, tag);
    sending->flags |= IOSQE_FIXED_FILE | flags;
  }

  template <class Handle>
  void for_each_completion(Handle handle) {
    std::array<io_uring_cqe*, kEntries> batch;
    const unsigned count = io_uring_peek_batch_cqe(&ring, batch.data(), batch.size());
    for (const io_uring_cqe* completion : std::span(batch).first(count)) handle(*completion);
    io_uring_cq_advance(&ring, count);
  }

  io_uring ring{};

 private:
  std::uint16_t tail_ = 0;
  alignas(4096) std::array<io_uring_buf, kEntries> offered_{};
  std::array<std::array<char, 256>, kEntries> buffers_{};
};

}  // namespace bench
