#include "weft/runtime/isolate/slot.h"

namespace weft::detail {

void Mailbox::push_urgent(Envelope& envelope) {
  Parcel* before = has_urgent() ? front().last_urgent : nullptr;
  if (empty() || before == newest_) {
    push_back(envelope);
  } else {
    envelope.next = std::exchange((before != nullptr ? before : newest_)->next, &envelope);
  }
  front().last_urgent = &envelope;
}

void Mailbox::remove(Envelope& envelope) {
  Parcel* before = newest_;
  while (before->next != &envelope) before = before->next;
  remove_after(*before);
}

}  // namespace weft::detail
