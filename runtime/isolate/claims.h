// What an isolate may have outside its mailbox: timers, I/O operations, senders that wait for room,
// and bonds. Each owns the envelope that will announce it, so the announcement is never refused.
#pragma once

#include <optional>

#include "weft/runtime/fiber/record.h"
#include "weft/runtime/io/request.h"
#include "weft/runtime/isolate/arena.h"
#include "weft/runtime/isolate/bond.h"

namespace weft::detail {

// A timer. Its message is enclosed from the start.
struct Alarm : Revocable {
  Claim claim;
  Timer timer;
  std::uint64_t serial;  // 0 once it has been handled or cancelled.
};

struct StagedOperation : Envelope {
  struct OwnRequest : Request {
    struct Pieces {
      std::vector<Buffer> buffers;
      std::vector<Bytes> views;
    };

    using Request::Request;
    StagedOperation* owner = nullptr;
    Descriptor::Owner connecting;
    std::unique_ptr<Pieces> pieces;
  };

  Claim claim;
  Slot* slot;
  std::uint64_t tag;
  void (*enclose_outcome)(StagedOperation&);
  std::optional<OwnRequest> request;  // Emptied before the record is given back.
};

inline void spend_timer(Envelope& envelope) { static_cast<Alarm&>(envelope).serial = 0; }
// Whether it is armed, or has fired and is in the mailbox.
void cancel_timer(Arena& arena, Slot& slot, Alarm& alarm);

void commit_operation(Worker& worker, Slot& slot, Claim& claim);
void unstage_operation(Shard& shard, Claim& claim);

// Answers some of the senders that wait for room, the oldest first.
void answer_watches(const Arena& arena, const Vacancies& vacancies);

bool awaits_reply(const Slot& slot);

// For an isolate that has ended. Its operations stay, cancelled, until they complete, and behind
// them its monitors.
void release_claims(Arena& arena, Slot& slot, const Obituary& news);

}  // namespace weft::detail
