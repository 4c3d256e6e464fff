// The model that generated programs are checked against. It hears of everything just before and
// just after the runtime does it, and fails the run as soon as the two disagree. The simulator has
// one OS thread, so it needs no locks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/race_hints.h"

namespace weft::suites {

inline constexpr std::size_t kMailboxCapacity = 2;
inline constexpr std::size_t kMessagesPerShard = 4;
inline constexpr std::size_t kSlotsPerShard = 2;

// For the other books that tasks share. A lock would order the tasks, and so hide the runtime's
// data races. `use` must not call Weft.
template <class Use>
auto off_the_record(Use use) {
  const detail::Unwatched unwatched;
  return use();
}

class ParkLedger {
 public:
  std::size_t begin_park(bool has_deadline);
  void begin_wake(std::size_t park);
  void end_park(std::size_t park, const Result<>& result);

  std::size_t size() const { return parks_.size(); }
  // With nothing running: the parks that have not ended. None of them may have been woken.
  std::vector<std::size_t> still_parked() const;

 private:
  struct Park {
    bool has_deadline;
    bool is_woken = false;
    bool has_ended = false;
  };

  std::vector<Park> parks_;
};

class MailLedger {
 public:
  std::size_t add_isolate();
  // Its handler is about to return for the last time.
  void begin_end(std::size_t isolate);
  void destroyed(std::size_t isolate);

  // Senders are fibers from 0, and isolates from -1 down.
  std::size_t begin_send(int sender, std::size_t isolate);
  void end_send(std::size_t message, const Result<>& result);
  void handled(std::size_t message, std::size_t by_isolate);

  // With nothing running. Returns how many accepted messages were never handled.
  std::uint64_t settle() const;

 private:
  struct Isolate {
    bool is_ending = false;
    bool is_destroyed = false;
    std::size_t unhandled = 0;
    std::map<int, std::deque<std::size_t>> expected;  // From each sender, in order.
  };

  struct Message {
    int sender;
    std::size_t isolate;
    bool was_dead;
    // What else could have been in the way, at some moment of the send.
    std::size_t rivals_in_mailbox;
    bool is_handled = false;
  };

  std::vector<Isolate> isolates_;
  std::vector<Message> messages_;
};

}  // namespace weft::suites
