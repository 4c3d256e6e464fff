#pragma once

#include <optional>

#include <liburing.h>

#include "weft/runtime/platform/backend.h"
#include "weft/runtime/uring/cpus.h"
#include "weft/runtime/uring/entries.h"
#include "weft/runtime/uring/helpers.h"
#include "weft/runtime/uring/provided_buffers.h"
#include "weft/runtime/uring/slice_watch.h"

namespace weft::uring {

// A worker's io_uring. A ring belongs to one thread, so each run has a new one; leaving takes
// the operations in flight back from the kernel, and the next run submits them again.
class RingPort final : public detail::Port {
 public:
  RingPort();
  RingPort(const RingPort&) = delete;
  RingPort& operator=(const RingPort&) = delete;
  ~RingPort() override;

  Result<> open() override;
  void enter(std::optional<unsigned> core, const detail::Pulse& pulse) override;
  void leave() override;
  void submit(detail::Operation& operation) override;
  void cancel(detail::Operation& operation) override;
  detail::List<detail::Operation> reap() override;
  void sleep(Deadline deadline) override;
  void wake() override;

 private:
  using Operation = detail::Operation;
  using Operations = detail::List<Operation>;

  // The operation's `stage`.
  enum Stage : std::uint8_t { kWaiting, kInKernel, kCancelling, kWithHelper, kCompleted };

  void close();
  void fill_queue(bool stops_after_disk);
  void enter_kernel(bool wait, Deadline deadline = {});
  void collect();
  void complete(Operation& operation, const io_uring_cqe& completion);
  void finish(Operation& operation, int result);

  int wake_descriptor_;
  int wake_error_;
  bool wake_is_armed_ = false;
  bool woken_ = false;
  bool leaving_ = false;
  std::optional<SliceWatch> watch_;
  std::optional<CorePin> pin_;
  std::optional<io_uring> ring_;
  std::optional<ProvidedBuffers> buffers_;

  Operations waiting_;  // For room in the submission queue, or for the next run.
  Operations in_kernel_;
  Operations to_cancel_;  // In the kernel too.
  Operations completed_;
  Entries entries_;
  Helpers helpers_{wake_descriptor_};
};

}  // namespace weft::uring
