// Raft (Ongaro and Ousterhout, 2014), as a state machine that never waits. Its owner gives it
// messages and time, and carries out what it asks for.
#pragma once

#include <deque>

#include "weft/examples/kv/settings.h"
#include "weft/examples/kv/store.h"

namespace kv {

// The virtual functions are where tests watch it, and plant bugs.
class Raft {
 public:
  explicit Raft(const Settings& settings) : settings_(settings), peers_(settings.members()) {}
  virtual ~Raft() = default;

  void restore(Changes saved);

  Term term() const { return term_; }
  bool is_leader() const { return role_ == Role::leader; }
  std::optional<MemberId> leader() const { return leader_; }
  Store& store() { return store_; }

  virtual void receive(Message message);
  // Does what is due, and returns when more will be.
  weft::Deadline advance();
  // What may be sent now. Any of it may be lost.
  virtual std::vector<Message> take_messages() { return std::exchange(outbox_, {}); }

  // Executes the next committed entry, if there is one, and adds its replies to `out`.
  struct Position {
    bool operator==(const Position&) const = default;

    Index index;
    Term term;
  };
  std::optional<Position> apply_next(std::string& out);

  // Only for the leader.
  Position propose(std::string commands);
  // A read may be answered once a majority has shown that nobody else led when it began.
  struct Read {
    Term term;
    Index index;
    Serial serial;
  };
  Read begin_read();
  virtual bool may_answer(const Read& read) const {
    return has_applied(read.index) && is_confirmed(read.serial);
  }

  // Saving is in two steps, one save at a time. Replies wait for the save of what they tell.
  bool needs_saving() const { return is_dirty_ || !held_.empty(); }
  // Nothing if only replies were waiting.
  virtual std::optional<Changes> begin_save(bool with_snapshot);
  void end_save();

 protected:
  bool has_applied(Index index) const { return applied_ >= index; }
  // Whether a majority's holding it commits it. An earlier term's entry could still be overwritten.
  virtual bool commits_by_count(Index index) const { return term_at(index) == term_; }
  virtual void execute(Index index, const Entry& entry, std::string& out);

 private:
  enum class Role : std::uint8_t { follower, candidate, leader };

  struct Peer {
    bool has_voted = false;
    Index next = 1;
    Index matched = 0;
    bool has_entries_in_flight = false;
    Serial sent = 0;
    Serial sent_entries = 0;
    Serial answered = 0;
  };

  Term term_at(Index index) const { return index == base_ ? base_term_ : entry_at(index).term; }
  Index last_index() const { return base_ + log_.size(); }
  const Entry& entry_at(Index index) const { return log_.at(index - base_ - 1); }
  Snapshot take_snapshot() const { return {applied_, term_at(applied_), store_.snapshot()}; }
  void install(const Snapshot& snapshot);
  void append(Index index, Entry entry);
  void drop_applied_entries();

  // The highest value that a majority has reached. This member's own is `own`.
  std::uint64_t majority_of(std::uint64_t Peer::* value, std::uint64_t own) const;
  // Whether a majority has answered an Append sent after `serial`.
  bool is_confirmed(Serial serial) const;
  std::vector<MemberId> others() const;

  void enter_term(Term term);
  void follow(std::optional<MemberId> leader);
  void step_down(std::string_view reason);
  void stumble();
  void put_off_election();
  void campaign();
  void count_vote(MemberId voter);
  void lead(bool is_heartbeat_due);
  void send_append(MemberId to);
  void commit_what_a_majority_holds();

  void handle(MemberId from, const VoteRequest& request);
  void handle(MemberId from, const Vote& vote);
  void handle(MemberId from, Append& request);
  void handle(MemberId from, const AppendReply& reply);
  void send_after_save(MemberId to, decltype(Message::body) body);

  const Settings& settings_;
  Store store_;

  Term term_ = 0;
  std::optional<MemberId> vote_;
  Index base_ = 0;  // Entries up to here are gone.
  Term base_term_ = 0;
  std::deque<Entry> log_;
  Index committed_ = 0;
  Index applied_ = 0;

  Role role_ = Role::follower;
  std::optional<MemberId> leader_;
  std::vector<Peer> peers_;  // By id.
  double patience_ = 0;      // From 1 to 2, drawn for each term.
  std::uint64_t leaders_store_bytes_ = 0;
  weft::Clock::time_point
      next_election_;  // For a leader, the next look at whether it still is one.
  weft::Clock::time_point next_heartbeat_;
  Index first_of_term_ = 0;
  Serial serial_ = 0;
  Serial serial_at_last_look_ = 0;
  std::optional<Serial> serial_at_last_read_;

  bool is_dirty_ = false;
  bool needs_snapshot_ = false;
  Index saved_ = 0;   // The log is durable up to here,
  Index saving_ = 0;  // and will be up to here.
  std::vector<Message> outbox_;
  std::vector<Message> held_;           // For the next save.
  std::vector<Message> held_for_this_;  // For the one in progress.
};

}  // namespace kv
