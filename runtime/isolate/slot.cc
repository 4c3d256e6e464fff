#include "weft/runtime/isolate/slot.h"

namespace weft::detail {

void Mailbox::push_completion(Envelope& completion) {
  if (empty() || static_cast<Envelope*>(newest_)->kind == Envelope::Kind::completion) {
    return push_back(completion);
  }
  Parcel* before = newest_;
  while (static_cast<Envelope*>(before->next)->kind == Envelope::Kind::completion) {
    before = before->next;
  }
  completion.next = std::exchange(before->next, &completion);
}

void Mailbox::remove(Envelope& envelope) {
  Parcel* before = newest_;
  while (before->next != &envelope) before = before->next;
  remove_after(*before);
}

}  // namespace weft::detail
