#include "weft/runtime/fiber/remote.h"

namespace weft {

using namespace detail;

RemoteLink::RemoteLink(FiberScheduler& scheduler) : scheduler_(scheduler), door_(scheduler.door()) {
  scheduler.add_outsider();
}

RemoteLink::~RemoteLink() {
  if (const Door::Pass pass(*door_); pass) scheduler_.remove_outsider();
}

Result<> Remote::wake(Waker waker, Site site) const {
  return RemoteLink::call(link(), [&](FiberScheduler&) { return waker.wake(site), Result<>(); });
}

Result<> Remote::stop() const {
  return RemoteLink::call(link(), [](FiberScheduler& target) { return target.stop(), Result<>(); });
}

Result<> Remote::drain(Deadline deadline) const {
  return RemoteLink::call(
      link(), [&](FiberScheduler& target) { return target.drain(deadline), Result<>(); });
}

Remote remote(Site site) { return Remote(FiberScheduler::of(this_thread(), site)); }

}  // namespace weft
