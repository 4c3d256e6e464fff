#include "weft/runtime/io/perform.h"

#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/platform/payload.h"

namespace weft::detail {

Result<> FiberRequest::perform(Deadline deadline) {
  FiberRecord& self = blocking_fiber(site_);
  if (self.is_cancelled() || !may_start_io(*attached_thread())) return refuse_cancelled();
  if (error()) return failure(error());

  // Only this worker can cancel the request, so any other wake must bring the fiber back here.
  Worker& worker = *attached_thread()->worker;
  usual_home_ = std::exchange(self.home, worker.index());
  ticket_ = self.next_wake();
  start(worker, finish);

  const WaitReason reason{[](const void* request) {
                            return WaitText{static_cast<const FiberRequest*>(request)->describe()};
                          },
                          this, site_};
  Wakeup wakeup{};
  {
    Section section;  // Inlined, to keep a call frame off the usual path.
    wakeup = park(section, self, reason, Cancellable::yes, deadline);
  }
  if (!finished_) {
    ticket_ = self.next_wake();
    cancel();
    park(self, reason, Cancellable::no);
  }
  self.home = usual_home_;
  if (!error()) return {};
  const auto refusal = error() == Error::cancelled ? interrupted(wakeup) : failure(error());
  if (is_observed()) {
    const std::string cause = refusal.error().message();
    const Payload payload = payload_of(cause);
    hooks.observer->note(Action::fail, nullptr, site_, &payload);
  }
  return refusal;
}

void FiberRequest::finish(Request& request) {
  auto& self = static_cast<FiberRequest&>(request);
  FiberRecord& fiber = *self.ticket_.fiber;
  self.finished_ = true;
  const Section section;
  const Hold hold(section.thread(), fiber.bias);
  if (!apply_wake(fiber, self.ticket_.ticket, Wakeup::signalled)) return;
  fiber.home = self.usual_home_;  // So that it can be stolen.
  schedule(section.thread(), fiber);
}

}  // namespace weft::detail
