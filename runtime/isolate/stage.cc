#include "weft/runtime/isolate/stage.h"

#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/post.h"

namespace weft::detail {
namespace {

using Kind = Operation::Kind;
using OwnRequest = StagedOperation::OwnRequest;

constexpr unsigned kMostPending = 8;

Result<OwnRequest*> stage_operation(const Stager& stager, Kind kind, Descriptor* socket) {
  Turn& turn = turn_of(stager.self, "staging I/O", stager.site);
  step(action_of(kind), socket, stager.site);
  if (!may_start_io(this_thread())) return failure(Error::cancelled);
  Descriptor::Use use = Descriptor::use(socket);
  if (!use) return failure(from_errno(EBADF));
  if (turn.slot().pending_operations == kMostPending) return failure(Error::too_many_operations);
  auto* staged = turn.arena.shard().operations.take<StagedOperation>();
  if (staged == nullptr) return failure(Error::pool_exhausted);

  ++turn.slot().pending_operations;
  staged->kind = Envelope::Kind::completion;
  staged->handler = stager.on_completion;
  staged->target = turn.self;
  staged->sender = IsolateId().bits();
  staged->slot = &turn.slot();
  staged->tag = stager.tag;
  staged->claim = {.envelope = staged, .kind = Claim::Kind::operation};
  turn.staged.push_back(staged->claim);
  OwnRequest& request = staged->request.emplace(kind, std::move(use));
  request.owner = staged;
  return &request;
}

void enclose_completion(StagedOperation& staged, OwnRequest& request) {
  const std::error_code error = request.error();
  const auto or_error = [error](auto make) -> Result<decltype(make())> {
    if (error) return failure(error);
    return make();
  };
  switch (request.kind) {
    case Kind::accept:
      staged.enclose(Accepted{
          or_error([&] { return TcpStream(Descriptor::adopt(request.result)); }), staged.tag});
      break;
    case Kind::connect:
      staged.enclose(Connected{or_error([&] { return TcpStream(std::move(request.connecting)); }),
                               staged.tag});
      break;
    case Kind::send:
      staged.enclose(Sent{error, request.sent, staged.tag});
      break;
    default:
      staged.enclose(Received{or_error([&] { return std::move(request.buffer); }), staged.tag});
  }
}

void complete(Request& finished) {
  auto& request = static_cast<OwnRequest&>(finished);
  StagedOperation& staged = *request.owner;
  enclose_completion(staged, request);
  staged.request.reset();
  staged.slot->claims.remove(staged.claim);
  Shard::current()->arena_for(staged.target).accept_completion(*staged.slot, staged);
}

Result<> outcome(const Result<OwnRequest*>& request) {
  if (!request) return failure(request.error());
  return {};
}

}  // namespace

void commit_operation(Worker& worker, Slot& slot, Claim& claim) {
  slot.claims.push_back(claim);
  static_cast<StagedOperation&>(*claim.envelope).request->start(worker, complete);
}

void unstage_operation(Shard& shard, Claim& claim) {
  auto& staged = static_cast<StagedOperation&>(*claim.envelope);
  staged.request.reset();
  EnvelopePool::give_back(staged, &shard);
}

Result<> Stager::accept(TcpListener& listener) const {
  return outcome(stage_operation(*this, Kind::accept, descriptor_of(listener)));
}

Result<> Stager::connect(const Address& address) const {
  auto socket = open_socket(address);
  if (!socket) return failure(socket.error());
  const auto request = stage_operation(*this, Kind::connect, socket->get());
  if (request) {
    (*request)->address = address;
    (*request)->connecting = std::move(*socket);
  }
  return outcome(request);
}

Result<> Stager::recv(TcpStream& stream) const {
  return outcome(stage_operation(*this, Kind::recv_buffer, descriptor_of(stream)));
}

Result<> Stager::send(TcpStream& stream, Buffer& bytes) const {
  const auto request = stage_operation(*this, Kind::send, descriptor_of(stream));
  if (request) {
    (*request)->buffer = std::move(bytes);
    (*request)->source = (*request)->buffer.bytes();
    (*request)->sends_all = true;
  }
  return outcome(request);
}

}  // namespace weft::detail
