// An echo server with no runtime: the practical limit. N is the port. It takes each connection to
// have one small request in flight.
#include <memory>

#include "weft/tools/bench/echo_ring.h"

namespace bench {
namespace {

// A tag is one of these, plus a slot or a buffer.
constexpr std::uint64_t kAccept = std::uint64_t{1} << 32U;
constexpr std::uint64_t kReceive = 2 * kAccept;
constexpr std::uint64_t kSend = 3 * kAccept;

void keep_accepting(EchoRing& ring, int listener) {
  io_uring_sqe* accept = ring.entry();
  io_uring_prep_multishot_accept_direct(accept, listener, nullptr, nullptr, 0);
  io_uring_sqe_set_data64(accept, kAccept);
}

void handle(EchoRing& ring, int listener, const io_uring_cqe& done) {
  const auto number = static_cast<int>(done.user_data % kAccept);
  const std::uint64_t kind = done.user_data - number;
  const bool goes_on = (done.flags & IORING_CQE_F_MORE) != 0;
  if (kind == kSend) return ring.recycle(number);
  if (kind == kAccept) {
    if (done.res >= 0) ring.keep_receiving(done.res, kReceive + done.res);
    if (!goes_on) keep_accepting(ring, listener);
  } else if (kind == kReceive) {
    if (done.res > 0) ring.send(number, ring.bytes_of(done), kSend + EchoRing::buffer_of(done));
    if (goes_on) return;
    if (done.res > 0 || done.res == -ENOBUFS) return ring.keep_receiving(number, done.user_data);
    io_uring_sqe* closing = ring.entry();
    io_uring_prep_close_direct(closing, number);
    io_uring_sqe_set_data64(closing, 0);
  }
}

Measurement serve(Parameters parameters) {
  const int listener = listen_on(parameters.n);
  const auto ring = std::make_unique<EchoRing>();
  keep_accepting(*ring, listener);
  for (;;) {
    io_uring_submit_and_wait(&ring->ring, 1);
    ring->for_each_completion([&](const io_uring_cqe& done) { handle(*ring, listener, done); });
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run("bare", {{"echo", bench::serve}}, argc, argv); }
