// Drives Raft with the clock, the disk and the network, and lets clients' fibers wait for it.
//
// Everything is on one worker, where nothing preempts a fiber until it blocks. So there are no
// locks.
#pragma once

#include "weft/examples/kv/log_file.h"
#include "weft/examples/kv/peers.h"
#include "weft/examples/kv/raft.h"

namespace kv {

class Member {
 public:
  Member(Raft& raft, LogFile& log, Peers& peers) : raft_(raft), log_(log), peers_(peers) {}

  // Until it is cancelled, or throws because the disk has failed.
  void run();

  // The error is for the client. These two wait even if they are cancelled, until run() ends.
  template <class T>
  using Answer = std::expected<T, std::string>;
  // Returns the commands' replies, once a majority has them on disk.
  Answer<std::string> write(std::string commands);
  // Returns when the store has every write that had been acknowledged before the call.
  Answer<void> catch_up();

  Store& store() { return raft_.store(); }

 private:
  struct Write {
    Raft::Position position;
    std::optional<std::string> replies;
    weft::Event done;
  };

  struct Read {
    Raft::Read read;
    bool is_allowed = false;
    weft::Event done;
  };

  void drive();
  void save();
  void answer_clients();
  bool leads(Term term) const { return !has_stopped_ && raft_.is_leader() && raft_.term() == term; }
  std::unexpected<std::string> refusal() const;

  Raft& raft_;
  LogFile& log_;
  Peers& peers_;
  weft::Event has_work_;
  weft::Event needs_saving_;
  bool has_stopped_ = false;
  // They lie on their fibers' stacks, the oldest first.
  std::deque<Write*> writes_;
  std::deque<Read*> reads_;
};

}  // namespace kv
