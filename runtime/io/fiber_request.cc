#include "weft/runtime/io/fiber_request.h"

#include "weft/runtime/fiber/this_fiber.h"

namespace weft::detail {

FiberRequest::FiberRequest(Kind what, Descriptor* socket, Site site)
    : Request(what, (step(action_of(what), socket, site), Descriptor::use(socket))), site_(site) {}

Result<> FiberRequest::perform(Deadline deadline) {
  FiberRecord& self = blocking_fiber(site_);
  if (self.is_cancelled() || !may_start_io(*attached_thread())) return refuse_cancelled();
  if (!has_socket()) return failure(Error::closed);

  // Only this worker can cancel the request, so any other wake must bring the fiber back here.
  Worker& worker = *attached_thread()->worker;
  usual_home_ = std::exchange(self.home, worker.index());
  ticket_ = self.next_wake();
  start(worker, finish);

  const WaitReason reason{describe_wait, this, site_};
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
  return error() == Error::cancelled ? interrupted(wakeup) : failure(error());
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

WaitText FiberRequest::describe_wait(const void* request) {
  const auto& self = *static_cast<const FiberRequest*>(request);
  const std::string socket = name_object("Socket", self.socket());
  switch (self.kind) {
    case Kind::accept:
      return {"to accept on " + socket};
    case Kind::connect:
      return {"to connect to " + self.address.to_string()};
    case Kind::send:
      return {"to send on " + socket};
    default:
      return {"to receive on " + socket};
  }
}

}  // namespace weft::detail
