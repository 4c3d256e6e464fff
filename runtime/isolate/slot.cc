#include "weft/runtime/isolate/slot.h"

namespace weft::detail {
namespace {

void tell_successor(Parcel& parcel) {
  auto& next = static_cast<Envelope&>(*parcel.next);
  if (next.kind == Envelope::Kind::timer) static_cast<Revocable&>(next).before = &parcel;
}

}  // namespace

void Mailbox::push_urgent(Envelope& envelope) {
  Parcel* before = has_urgent() ? front().last_urgent : nullptr;
  if (empty() || before == newest_) {
    push_back(envelope);
  } else {
    envelope.next = std::exchange((before != nullptr ? before : newest_)->next, &envelope);
    tell_successor(envelope);
  }
  front().last_urgent = &envelope;
}

void Mailbox::remove(Revocable& envelope) {
  Parcel& before = &front() == &envelope ? *newest_ : *envelope.before;
  remove_after(before);
  if (!empty()) tell_successor(before);
}

}  // namespace weft::detail
