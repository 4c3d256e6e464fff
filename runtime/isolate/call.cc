#include "weft/runtime/isolate/call.h"

namespace weft::detail {
namespace {

Bond& unanswered(Bond* bond) {
  if (bond == nullptr) trap("this Call has been answered or moved from");
  return *bond;
}

}  // namespace

Answer::Answer(Bond* bond) : bond_(unanswered(bond)) {
  // A worker's own runtime cannot go away. One that has gone has no workers, whatever its address.
  const Scheduler* callers = this_thread().scheduler;
  const std::shared_ptr<Door>& door = bond_.home->door;
  if (callers == nullptr || static_cast<const FiberScheduler*>(callers)->door() != door) {
    pass_.emplace(*door);
  }
  has_won_ = (!pass_ || *pass_) && bond_.settle();
}

void* Answer::place() const {
  if (has_won_) return bond_.has_reply = true, bond_.outlet.value;
  bond_.home->late_replies.fetch_add(1, std::memory_order_relaxed);
  return nullptr;
}

Answer::~Answer() {
  if (has_won_) bond_.conclude();
  if (!pass_ || *pass_) {
    bond_.untie_and_release();
  } else {
    pass_.reset();  // The release may be the end of the door.
    bond_.release(nullptr);
  }
}

Result<CallRoom> admit_call(Shard& caller, std::uint64_t target, const std::type_info& type,
                            Envelope::Size size, Outlet outlet) {
  probe::send(target);
  Bond* bond = caller.bonds->take(Bond::Purpose::call, target, outlet);
  if (bond == nullptr) return failure(Error::pool_exhausted);
  const Admission admission = admit_slowly(caller.all(), &caller, target, type, size);
  if (admission.envelope != nullptr) return CallRoom{bond, admission.envelope};
  EnvelopePool::give_back(*bond, &caller);
  return failure(admission.refusal);
}

WaitText describe_call(const void* type) {
  return {"for a reply from " + describe(*static_cast<const std::type_info*>(type))};
}

}  // namespace weft::detail
