#pragma once

#include "weft/runtime/fiber/record.h"
#include "weft/runtime/io/request.h"

namespace weft::detail {

// A request that a fiber waits for.
class FiberRequest : public Request {
 public:
  // This is the schedule point.
  FiberRequest(Kind what, Descriptor* socket, Site site);

  // Returns only when the backend has let go of the request. If it finishes just as the deadline
  // passes or the fiber is cancelled, it succeeds.
  Result<> perform(Deadline deadline);

 private:
  static void finish(Request& request);
  static WaitText describe_wait(const void* request);

  Site site_;
  WakeTicket ticket_;
  std::uint16_t usual_home_ = kAnyWorker;
  bool finished_ = false;
};

}  // namespace weft::detail
