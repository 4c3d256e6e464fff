#include "weft/runtime/isolate/stage.h"

#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/shard.h"
#include "weft/runtime/platform/trap.h"

namespace weft {
namespace detail {
namespace {

using Kind = Operation::Kind;
using OwnRequest = StagedOperation::OwnRequest;

constexpr unsigned kMostPending = 8;

Result<OwnRequest*> stage_operation(Kind kind, Envelope::Handler IsolateType::* handler,
                                    Descriptor* socket, std::uint64_t tag, Site site) {
  Turn& turn = Turn::current("staging I/O", site);
  const IsolateType& type = turn.arena.type();
  if (type.*handler == nullptr) {
    trap(describe(*type.name) + " stages I/O, and has no handler for its completion", site);
  }
  step(action_of(kind), socket, site);
  if (!may_start_io(this_thread())) return failure(Error::cancelled);
  Descriptor::Use use = Descriptor::use(socket);
  if (!use) return failure(from_errno(EBADF));
  if (turn.slot().pending_operations == kMostPending) return failure(Error::too_many_operations);
  auto* staged = turn.arena.shard().operations.take<StagedOperation>();
  if (staged == nullptr) return failure(Error::pool_exhausted);

  ++turn.slot().pending_operations;
  staged->kind = Envelope::Kind::completion;
  staged->handler = type.*handler;
  staged->target = turn.self;
  staged->sender = IsolateId().bits();
  staged->slot = &turn.slot();
  staged->tag = tag;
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

}  // namespace detail

using namespace detail;

Result<> stage::accept(TcpListener& listener, std::uint64_t tag, Site site) {
  return outcome(
      stage_operation(Kind::accept, &IsolateType::on_accepted, descriptor_of(listener), tag, site));
}

Result<> stage::connect(const Address& address, std::uint64_t tag, Site site) {
  auto socket = open_socket(address);
  if (!socket) return failure(socket.error());
  const auto request =
      stage_operation(Kind::connect, &IsolateType::on_connected, socket->get(), tag, site);
  if (request) {
    (*request)->address = address;
    (*request)->connecting = std::move(*socket);
  }
  return outcome(request);
}

Result<> stage::recv(TcpStream& stream, std::uint64_t tag, Site site) {
  return outcome(stage_operation(Kind::recv_buffer, &IsolateType::on_received,
                                 descriptor_of(stream), tag, site));
}

Result<> stage::send(TcpStream& stream, Buffer&& bytes, std::uint64_t tag, Site site) {
  const auto request =
      stage_operation(Kind::send, &IsolateType::on_sent, descriptor_of(stream), tag, site);
  if (request) {
    (*request)->buffer = std::move(bytes);
    (*request)->source = (*request)->buffer.bytes();
    (*request)->sends_all = true;
  }
  return outcome(request);
}

}  // namespace weft
