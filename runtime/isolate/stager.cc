#include "weft/runtime/isolate/stager.h"

#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/isolate/claims.h"
#include "weft/runtime/isolate/post.h"

namespace weft::detail {
namespace {

using OwnRequest = StagedOperation::OwnRequest;

constexpr unsigned kMostPending = 8;

// `keep` moves into the request whatever it is to own.
template <class Keep>
Result<> stage_keeping(const Stager& stager, const Command& command, Descriptor* target,
                       Keep keep) {
  Turn& turn = turn_of(stager.self, "staging I/O", stager.site);
  Shard& shard = turn.arena.shard();
  if (turn.slot().pending_operations == kMostPending) return failure(Error::too_many_operations);
  auto* staged = shard.operations.take<StagedOperation>();
  if (staged == nullptr) return failure(Error::pool_exhausted);
  staged->claim = {.envelope = staged, .kind = Claim::Kind::operation};
  OwnRequest& request = staged->request.emplace(command, target, stager.site);
  const std::error_code refusal = may_start_io(this_thread()) ? request.error() : Error::cancelled;
  if (refusal) {
    unstage_operation(shard, staged->claim);
    return failure(refusal == Error::closed ? from_errno(EBADF) : refusal);
  }

  ++turn.slot().pending_operations;
  staged->kind = Envelope::Kind::completion;
  staged->handler = stager.on_completion;
  staged->target = turn.self;
  staged->sender = IsolateId().bits();
  staged->slot = &turn.slot();
  staged->tag = stager.tag;
  staged->enclose_outcome = stager.enclose;
  turn.staged.push_back(staged->claim);
  request.owner = staged;
  keep(request);
  return {};
}

void complete(Request& finished) {
  StagedOperation& staged = *static_cast<OwnRequest&>(finished).owner;
  staged.enclose_outcome(staged);
  staged.request.reset();
  staged.slot->claims.remove(staged.claim);
  Shard::current()->arena_for(staged.target).accept_completion(*staged.slot, staged);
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

Result<> Stager::stage(const Command& command, Descriptor* target) const {
  return stage_keeping(*this, command, target, [](OwnRequest& /*request*/) {});
}

Result<> Stager::stage(const Command& command, Descriptor* target, Buffer& memory) const {
  return stage_keeping(*this, command, target,
                       [&](OwnRequest& request) { request.buffer = std::move(memory); });
}

Result<> Stager::send(Descriptor* stream, std::vector<Buffer>& pieces) const {
  auto gathered = std::make_unique<OwnRequest::Pieces>();
  gathered->views.assign(pieces.begin(), pieces.end());
  return stage_keeping(
      *this, {.kind = Command::Kind::send, .transfers_all = true, .more = gathered->views}, stream,
      [&](OwnRequest& request) {
        gathered->buffers = std::move(pieces);
        request.pieces = std::move(gathered);
      });
}

Result<> Stager::connect(Result<Dial> dial) const {
  if (!dial) return failure(dial.error());
  return stage_keeping(*this, dial->command, dial->socket.get(),
                       [&](OwnRequest& request) { request.connecting = std::move(dial->socket); });
}

}  // namespace weft::detail
