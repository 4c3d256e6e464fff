#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/stager.h"

namespace weft::detail {
namespace {

using OwnRequest = StagedOperation::OwnRequest;

Buffer take_filled(OwnRequest& done) {
  done.buffer.truncate(done.result);
  return std::move(done.buffer);
}

Descriptor::Owner take_descriptor(OwnRequest& done) {
  return done.connecting ? std::move(done.connecting) : done.adopt_result();
}

template <class T, class Take>
void fill(Result<T>& outcome, OwnRequest& done, Take take) {
  if (done.error()) {
    outcome = failure(done.error());
  } else {
    outcome.emplace(T(std::invoke(take, done)));
  }
}

template <class Completion>
  requires requires { &Completion::stream; }
void fill(Completion& message, OwnRequest& done) {
  fill(message.stream, done, take_descriptor);
}

template <class Completion>
  requires requires { &Completion::count; }
void fill(Completion& message, OwnRequest& done) {
  message.error = done.error();
  message.count = done.transferred;
}

void fill(ReceivedDatagram& message, OwnRequest& done) {
  message.is_truncated = !done.error() && datagram_of(done).is_truncated;
  message.from = done.address;
  fill(message.bytes, done, take_filled);
}

void fill(Received& message, OwnRequest& done) { fill(message.bytes, done, take_filled); }
void fill(FileRead& message, OwnRequest& done) { fill(message.bytes, done, take_filled); }
void fill(Opened& message, OwnRequest& done) { fill(message.file, done, take_descriptor); }
void fill(FileSize& message, OwnRequest& done) { fill(message.size, done, &Request::length); }
void fill(Listed& message, OwnRequest& done) { fill(message.names, done, &Request::names); }
void fill(Signalled& message, OwnRequest& done) { fill(message.number, done, &Request::result); }
void fill(Completed& message, OwnRequest& done) { message.error = done.error(); }
void fill(LookedUp& message, OwnRequest& done) {
  fill(message.addresses, done, &Request::addresses);
}

}  // namespace

template <class Completion>
void enclose_completion(StagedOperation& staged) {
  static_assert(Envelope::kSizeFor<Completion> == Envelope::Size::small);
  fill(staged.enclose(Completion{.tag = staged.tag}), *staged.request);
}

template void enclose_completion<Accepted>(StagedOperation&);
template void enclose_completion<Connected>(StagedOperation&);
template void enclose_completion<UnixAccepted>(StagedOperation&);
template void enclose_completion<UnixConnected>(StagedOperation&);
template void enclose_completion<Received>(StagedOperation&);
template void enclose_completion<ReceivedDatagram>(StagedOperation&);
template void enclose_completion<Sent>(StagedOperation&);
template void enclose_completion<Opened>(StagedOperation&);
template void enclose_completion<FileRead>(StagedOperation&);
template void enclose_completion<Written>(StagedOperation&);
template void enclose_completion<FileSize>(StagedOperation&);
template void enclose_completion<Listed>(StagedOperation&);
template void enclose_completion<Completed>(StagedOperation&);
template void enclose_completion<LookedUp>(StagedOperation&);
template void enclose_completion<Signalled>(StagedOperation&);

}  // namespace weft::detail
