// What Raft keeps on disk, and what members say to each other.
#pragma once

#include "weft/examples/kv/codec.h"

namespace kv {

using MemberId = std::uint64_t;
using Term = std::uint64_t;
using Index = std::uint64_t;   // In the log, from 1.
using Serial = std::uint64_t;  // Of the Appends that a leader has sent.

struct Entry {
  static auto fields(auto& self) { return std::tie(self.term, self.commands); }
  bool operator==(const Entry&) const = default;

  Term term = 0;
  std::string commands;  // Encoded. A new leader's first entry has none.
};

// The store after the entry at `index`.
struct Snapshot {
  static auto fields(auto& self) { return std::tie(self.index, self.term, self.store); }

  Index index = 0;
  Term term = 0;
  std::string store;
};

// One write to the log. With a snapshot it replaces all before it.
struct Changes {
  static auto fields(auto& self) {
    return std::tie(self.term, self.vote, self.snapshot, self.first, self.entries);
  }

  Term term = 0;
  std::optional<MemberId> vote;
  std::optional<Snapshot> snapshot;
  Index first = 1;  // The entries replace those from here on.
  std::vector<Entry> entries;
};

struct VoteRequest {
  static auto fields(auto& self) { return std::tie(self.last_term, self.last_index); }

  Term last_term = 0;
  Index last_index = 0;
};

struct Vote {
  static auto fields(auto& self) { return std::tie(self.is_granted); }

  bool is_granted = false;
};

// With no entries it is a heartbeat.
struct Append {
  static auto fields(auto& self) {
    return std::tie(self.serial, self.snapshot, self.previous, self.previous_term, self.entries,
                    self.committed, self.store_bytes);
  }

  Serial serial = 0;
  std::optional<Snapshot> snapshot;  // For a follower that needs entries which are gone.
  Index previous = 0;
  Term previous_term = 0;
  std::vector<Entry> entries;
  Index committed = 0;
  std::uint64_t store_bytes = 0;
};

struct AppendReply {
  static auto fields(auto& self) { return std::tie(self.serial, self.is_accepted, self.index); }

  Serial serial = 0;
  bool is_accepted = false;
  Index index = 0;  // The logs agree up to here or, after a refusal, may do.
};

struct Message {
  static auto fields(auto& self) { return std::tie(self.from, self.to, self.term, self.body); }

  MemberId from = 0;
  MemberId to = 0;
  Term term = 0;
  std::variant<VoteRequest, Vote, Append, AppendReply> body;
};

}  // namespace kv
