// Linked into a test, it stands between Weft and liburing: every ring gets 8 entries, and some
// sends are cut short or may fail with EAGAIN.
#include <dlfcn.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>

#include <liburing.h>

namespace {

template <class Function>
Function* original(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool is_stream(int socket) {
  int type = 0;
  socklen_t size = sizeof type;
  return getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

void hamper_sends(io_uring& ring) {
  constexpr unsigned kLongSend = 1000;
  static thread_local unsigned sends = 0;
  for (unsigned i = ring.sq.sqe_head; i != ring.sq.sqe_tail; ++i) {
    io_uring_sqe& entry = ring.sq.sqes[i & *ring.sq.kring_mask];
    if (entry.opcode != IORING_OP_SEND || entry.len < kLongSend || !is_stream(entry.fd)) continue;
    // Only a send that waits for room first is spared, so one that retried blindly would spin.
    if ((entry.ioprio & IORING_RECVSEND_POLL_FIRST) == 0) entry.msg_flags |= MSG_DONTWAIT;
    if (++sends % 3 == 0) entry.len /= 2;
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int io_uring_queue_init_params(unsigned /*entries*/, io_uring* ring, io_uring_params* parameters) {
  parameters->cq_entries = 8;
  return original(io_uring_queue_init_params, __func__)(8, ring, parameters);
}

int io_uring_submit(io_uring* ring) {
  static const auto call = original(io_uring_submit, __func__);
  return hamper_sends(*ring), call(ring);
}

int io_uring_submit_and_get_events(io_uring* ring) {
  static const auto call = original(io_uring_submit_and_get_events, __func__);
  return hamper_sends(*ring), call(ring);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
