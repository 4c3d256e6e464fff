#include "weft/runtime/uring/ring_port.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "weft/runtime/platform/trap.h"
#include "weft/runtime/uring/membarrier.h"
#include "weft/runtime/uring/refusal.h"

namespace weft::uring {
namespace {

using Kind = detail::Operation::Kind;

// Small, because some kernels count rings against the locked-memory limit.
constexpr unsigned kSubmissionEntries = 256;
constexpr unsigned kCompletionEntries = 4096;
// Any other user_data is an operation's address.
constexpr std::uint64_t kIgnored = 0;
constexpr std::uint64_t kWake = 1;

// Not through liburing 2.3, whose shared library lacks this call.
long enable(const io_uring& ring) {
  return syscall(SYS_io_uring_register, ring.ring_fd, IORING_REGISTER_ENABLE_RINGS, nullptr, 0);
}

// Linux passes these errors of a connection that died in the backlog on to accept.
bool is_worth_retrying(Kind kind, int result) {
  if (result == -EAGAIN || result == -EINTR) return true;
  return kind == Kind::accept && (result == -ECONNABORTED || result == -EPROTO);
}

}  // namespace

RingPort::RingPort()
    : wake_descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      wake_error_(wake_descriptor_ < 0 ? errno : 0) {}

RingPort::~RingPort() {
  close();
  helpers_.dismiss();
  if (wake_descriptor_ >= 0) ::close(wake_descriptor_);
}

Result<> RingPort::open() {
  close();
  if (wake_error_ != 0) return detail::failure(refusal(wake_error_));
  io_uring_params parameters{.cq_entries = kCompletionEntries,
                             .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                                      IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SUBMIT_ALL |
                                      IORING_SETUP_CQSIZE | IORING_SETUP_R_DISABLED};
  int result = io_uring_queue_init_params(kSubmissionEntries, &ring_.emplace(), &parameters);
  if (result < 0) {
    ring_.reset();
  } else {
    result = buffers_.emplace().attach(*ring_);
  }
  if (result < 0) return detail::failure(refusal(-result));
  // A ring that is not enabled yet answers EBADFD, unless a filter answers first.
  if (syscall(SYS_io_uring_enter, ring_->ring_fd, 0, 0, 0, nullptr, 0) < 0 && errno != EBADFD) {
    return detail::failure(refusal(errno));
  }
  return allow_fences();
}

void RingPort::close() {
  if (ring_) io_uring_queue_exit(&*ring_);
  ring_.reset();
  buffers_.reset();
  wake_is_armed_ = false;
}

void RingPort::enter(std::optional<unsigned> core, const detail::Pulse& pulse) {
  if (pulse.longest_slice != Clock::duration::zero()) watch_.emplace(pulse);
  if (core) pin_.emplace(*core);
  if (enable(*ring_) < 0) detail::trap(refusal(errno).message());
  // It only saves a lookup at each entry to the kernel, so failure is no matter.
  io_uring_register_ring_fd(&*ring_);
}

void RingPort::leave() {
  watch_.reset();
  leaving_ = true;
  Operations taken_back = std::exchange(in_kernel_, {});
  while (Operation* operation = taken_back.pop_front()) {
    operation->stage = kCancelling;
    to_cancel_.push_back(*operation);
  }
  while (!to_cancel_.empty() || !in_kernel_.empty()) enter_kernel(true);
  leaving_ = false;
  pin_.reset();
  close();
}

void RingPort::submit(Operation& operation) {
  operation.is_cancelled = false;
  operation.was_started = false;
  if (Helpers::is_for(operation)) {
    operation.stage = kWithHelper;
    return helpers_.submit(operation);
  }
  operation.stage = kWaiting;
  waiting_.push_back(operation);
}

void RingPort::cancel(Operation& operation) {
  operation.is_cancelled = true;
  if (operation.stage == kWaiting) {
    waiting_.remove(operation);
    finish(operation, -ECANCELED);
  } else if (operation.stage == kInKernel) {
    in_kernel_.remove(operation);
    operation.stage = kCancelling;
    to_cancel_.push_back(operation);
  } else if (operation.stage == kWithHelper && helpers_.cancel(operation)) {
    finish(operation, -ECANCELED);
  }
}

RingPort::Operations RingPort::reap() {
  const unsigned flags = IO_URING_READ_ONCE(*ring_->sq.kflags);
  if (!waiting_.empty() || !to_cancel_.empty() || io_uring_sq_ready(&*ring_) != 0 ||
      (flags & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW)) != 0) {
    enter_kernel(false);
  }
  for (Operations done = helpers_.collect(); Operation* operation = done.pop_front();) {
    finish(*operation, operation->result);
  }
  return std::exchange(completed_, {});
}

void RingPort::sleep(Deadline deadline) {
  if (!woken_ && completed_.empty()) {
    if (watch_) watch_->fall_asleep();
    enter_kernel(true, deadline);
    if (watch_) watch_->wake_up();
  }
  if (!std::exchange(woken_, false)) return;
  eventfd_t count = 0;
  eventfd_read(wake_descriptor_, &count);
}

void RingPort::wake() {
  const int saved = errno;  // This may be a signal handler.
  eventfd_write(wake_descriptor_, 1);
  errno = saved;
}

// Cancels go first, and reach the kernel in the same call. So one always finds the operation that
// it was meant for, and never a later one at the same address.
void RingPort::fill_queue(bool stops_after_disk) {
  const auto has_room = [this] { return io_uring_sq_space_left(&*ring_) != 0; };
  while (!to_cancel_.empty() && has_room()) {
    Operation& operation = *to_cancel_.pop_front();
    io_uring_sqe* entry = io_uring_get_sqe(&*ring_);
    io_uring_prep_cancel(entry, &operation, 0);
    io_uring_sqe_set_data64(entry, kIgnored);
    operation.stage = kInKernel;
    in_kernel_.push_back(operation);
  }
  while (!waiting_.empty() && !leaving_ && has_room()) {
    Operation& operation = *waiting_.pop_front();
    if (operation.kind == Kind::recv_buffer && buffers_->empty()) buffers_->grow();
    entries_.prepare(operation, *io_uring_get_sqe(&*ring_));
    operation.stage = kInKernel;
    in_kernel_.push_back(operation);
    // The kernel holds the disk's requests back to the end of the call, and sends take long.
    if (stops_after_disk && !operation.is_on_socket() && !waiting_.empty() &&
        waiting_.front()->is_on_socket())
      return;
  }
}

void RingPort::enter_kernel(bool wait, Deadline deadline) {
  if (wait && !wake_is_armed_ && !leaving_) {
    if (io_uring_sqe* entry = io_uring_get_sqe(&*ring_)) {
      io_uring_prep_poll_add(entry, wake_descriptor_, POLLIN);
      io_uring_sqe_set_data64(entry, kWake);
      wake_is_armed_ = true;
    }
  }
  int result = 0;
  bool has_more = false;
  do {
    fill_queue(!has_more);
    has_more = !to_cancel_.empty() || (!waiting_.empty() && !leaving_);
    if (!wait || has_more || !(wake_is_armed_ || leaving_)) {
      result = has_more ? io_uring_submit(&*ring_) : io_uring_submit_and_get_events(&*ring_);
    } else if (deadline.is_never()) {
      result = io_uring_submit_and_wait(&*ring_, 1);
    } else {
      const auto left = std::max(deadline.time() - Clock::now(), Clock::duration::zero());
      const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
      __kernel_timespec timeout{seconds.count(), (left - seconds).count()};
      io_uring_cqe* first = nullptr;
      result = io_uring_submit_and_wait_timeout(&*ring_, &first, 1, &timeout, nullptr);
    }
  } while (has_more && result > 0);
  // After these, what was not submitted is still queued, and goes at the next call.
  if (result < 0 && result != -ETIME && result != -EINTR && result != -EBUSY && result != -EAGAIN) {
    detail::trap("io_uring_enter failed: " + detail::from_errno(-result).message());
  }
  collect();
}

void RingPort::collect() {
  bool lacked_buffers = false;
  for (io_uring_cqe* completion = nullptr;
       io_uring_cq_ready(&*ring_) != 0 && io_uring_peek_cqe(&*ring_, &completion) == 0;
       io_uring_cqe_seen(&*ring_, completion)) {
    if (completion->user_data == kWake) {
      wake_is_armed_ = false;
      woken_ = true;
    } else if (completion->user_data != kIgnored) {
      lacked_buffers |= completion->res == -ENOBUFS;
      complete(*static_cast<Operation*>(io_uring_cqe_get_data(completion)), *completion);
    }
  }
  if (lacked_buffers) buffers_->grow();
}

void RingPort::complete(Operation& operation, const io_uring_cqe& completion) {
  (operation.stage == kCancelling ? to_cancel_ : in_kernel_).remove(operation);
  const int result = entries_.conclude(operation, completion.res);
  if ((completion.flags & IORING_CQE_F_BUFFER) != 0) {
    operation.buffer =
        buffers_->take(completion.flags >> IORING_CQE_BUFFER_SHIFT, std::max(result, 0));
  }
  const bool goes_on = result == -ECANCELED || is_worth_retrying(operation.kind, result) ||
                       (result == -ENOBUFS && operation.kind == Kind::recv_buffer);
  if (!goes_on) return finish(operation, result);
  if (operation.is_cancelled) return finish(operation, -ECANCELED);
  operation.was_started |= result == (operation.kind == Kind::connect ? -ECANCELED : -EAGAIN);
  operation.stage = kWaiting;
  waiting_.push_back(operation);
}

void RingPort::finish(Operation& operation, int result) {
  operation.result = result;
  operation.stage = kCompleted;
  completed_.push_back(operation);
}

}  // namespace weft::uring
