// Requests that a fiber waits for.
#pragma once

#include <functional>

#include "weft/runtime/fiber/record.h"
#include "weft/runtime/io/request.h"

namespace weft::detail {

class FiberRequest : public Request {
 public:
  FiberRequest(const Command& command, Descriptor* target, Site site)
      : Request(command, target, site), site_(site) {}

  // Returns only when the backend has let go of the request. If it finishes just as the deadline
  // passes or the fiber is cancelled, it succeeds.
  Result<> perform(Deadline deadline);

 private:
  static void finish(Request& request);

  Site site_;
  WakeTicket ticket_;
  std::uint16_t usual_home_ = kAnyWorker;
  bool finished_ = false;
};

inline Result<> perform(const Command& command, Descriptor* target, Deadline deadline, Site site) {
  return FiberRequest(command, target, site).perform(deadline);
}

// The same, with the value that `take` gets from the request.
template <class Take, class T = std::remove_cvref_t<std::invoke_result_t<Take, Request&>>>
[[gnu::always_inline]] inline Result<T> perform(const Command& command, Descriptor* target,
                                                Deadline deadline, Site site, Take take) {
  FiberRequest request(command, target, site);
  if (const Result<> done = request.perform(deadline); !done) return failure(done.error());
  return std::invoke(take, request);
}

inline constexpr auto kCount = [](const Request& done) {
  return static_cast<std::size_t>(done.result);
};

}  // namespace weft::detail
