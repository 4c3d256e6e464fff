#include "weft/runtime/uring/membarrier.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "weft/runtime/uring/refusal.h"

namespace weft::uring {
namespace {

Result<> membarrier(int command) {
  if (syscall(SYS_membarrier, command, 0, 0) < 0) return detail::failure(refusal(errno));
  return {};
}

}  // namespace

Result<> allow_fences() { return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED); }

Result<> fence_all_threads() {
  static const Result<> allowed = allow_fences();
  return allowed ? membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) : allowed;
}

}  // namespace weft::uring
