#include "weft/examples/kv/raft.h"

#include <algorithm>

#include "weft/runtime/fiber.h"

namespace kv {
namespace {

using namespace std::chrono_literals;
using weft::Clock;
using weft::LogLevel;

constexpr Clock::duration kHeartbeat = 100ms;
constexpr Clock::duration kLeastElectionTimeout = 500ms;
// A member that copies, saves or sends a snapshot is silent for that long. If it were deposed for
// it, the next leader would be too.
constexpr Clock::duration kTimeoutForEachByte = 20ns;

std::size_t size_of(const Entry& entry) { return sizeof entry + entry.commands.size(); }

}  // namespace

// The log and its saving.

void Raft::restore(Changes saved) {
  enter_term(saved.term);
  vote_ = saved.vote;
  install(*saved.snapshot);
  for (Entry& entry : saved.entries) append(last_index() + 1, std::move(entry));
  settings_.members() == 1 ? campaign() : put_off_election();
}

void Raft::install(const Snapshot& snapshot) {
  store_.restore(snapshot.store);
  log_.clear();
  base_ = committed_ = applied_ = snapshot.index;
  base_term_ = snapshot.term;
  saved_ = saving_ = 0;
  is_dirty_ = needs_snapshot_ = true;
}

// In place of those from `index` on.
void Raft::append(Index index, Entry entry) {
  weft::always(index > committed_, "a committed entry is never replaced");
  log_.resize(index - base_ - 1);
  log_.push_back(std::move(entry));
  saved_ = std::min(saved_, index - 1);
  saving_ = std::min(saving_, index - 1);
  is_dirty_ = true;
}

std::optional<Changes> Raft::begin_save(bool with_snapshot) {
  held_for_this_ = std::exchange(held_, {});
  if (!std::exchange(is_dirty_, false)) return std::nullopt;
  Changes changes{.term = term_, .vote = vote_, .first = saving_ + 1};
  if (std::exchange(needs_snapshot_, false) || with_snapshot) {
    changes.snapshot = take_snapshot();
    changes.first = applied_ + 1;
    drop_applied_entries();
  }
  for (Index index = changes.first; index <= last_index(); ++index)
    changes.entries.push_back(entry_at(index));
  saving_ = last_index();
  return changes;
}

void Raft::drop_applied_entries() {
  Index last = applied_;
  for (std::size_t spare = 0; last > base_; --last) {
    spare += size_of(entry_at(last));
    if (spare > settings_.spare_bytes) break;
  }
  base_term_ = term_at(last);
  for (; base_ < last; ++base_) log_.pop_front();
}

void Raft::end_save() {
  saved_ = saving_;
  std::ranges::move(std::exchange(held_for_this_, {}), std::back_inserter(outbox_));
  if (is_leader()) commit_what_a_majority_holds();
}

void Raft::send_after_save(MemberId to, decltype(Message::body) body) {
  held_.push_back({settings_.id, to, term_, std::move(body)});
}

std::optional<Raft::Position> Raft::apply_next(std::string& out) {
  if (applied_ == committed_) return std::nullopt;
  const Entry& entry = entry_at(++applied_);
  execute(applied_, entry, out);
  return Position{applied_, entry.term};
}

void Raft::execute(Index /*index*/, const Entry& entry, std::string& out) {
  for (Decoder decoder(entry.commands); !decoder.is_done();)
    store_.execute(decoder.take<Command>(), out);
}

// Time and messages.

weft::Deadline Raft::advance() {
  if (settings_.members() == 1) return {};
  const Clock::time_point now = Clock::now();

  if (now >= next_election_) {
    if (!is_leader()) {
      campaign();
    } else if (is_confirmed(std::exchange(serial_at_last_look_, serial_))) {
      put_off_election();
    } else {
      step_down("no majority answers");
    }
  }
  if (role_ == Role::follower) return next_election_;

  const bool is_heartbeat_due = now >= next_heartbeat_;
  if (is_heartbeat_due) next_heartbeat_ = now + kHeartbeat;
  if (is_leader()) {
    lead(is_heartbeat_due);
  } else if (is_heartbeat_due) {
    for (const MemberId voter : others())
      send_after_save(voter, VoteRequest{term_at(last_index()), last_index()});
  }
  return std::min(next_election_, next_heartbeat_);
}

void Raft::receive(Message message) {
  if (message.term > term_) enter_term(message.term);
  if (message.term == term_) {
    std::visit([&](auto& body) { handle(message.from, body); }, message.body);
  } else if (std::holds_alternative<Append>(message.body) ||
             std::holds_alternative<VoteRequest>(message.body)) {
    send_after_save(message.from, Vote{false});  // It tells the sender of our term.
  }
}

std::vector<MemberId> Raft::others() const {
  std::vector<MemberId> ids;
  for (MemberId id = 0; id < peers_.size(); ++id) {
    if (id != settings_.id) ids.push_back(id);
  }
  return ids;
}

std::uint64_t Raft::majority_of(std::uint64_t Peer::* value, std::uint64_t own) const {
  const auto of = [&](const Peer& peer) {
    return &peer == &peers_[settings_.id] ? own : peer.*value;
  };
  std::uint64_t highest = 0;
  for (const Peer& peer : peers_) {
    const std::size_t reached =
        std::ranges::count_if(peers_, [&](const Peer& each) { return of(each) >= of(peer); });
    if (2 * reached > peers_.size()) highest = std::max(highest, of(peer));
  }
  return highest;
}

// Elections.

void Raft::enter_term(Term term) {
  term_ = term;
  vote_.reset();
  is_dirty_ = true;
  const bool had_no_timer = is_leader() || patience_ == 0;
  patience_ = 1 + static_cast<double>(weft::random_below(1000)) / 1000;
  // A candidate that cannot win must not keep the others from standing.
  if (had_no_timer) put_off_election();
  role_ = Role::follower;
  leader_.reset();
}

void Raft::follow(std::optional<MemberId> leader) {
  role_ = Role::follower;
  leader_ = leader;
  put_off_election();
}

void Raft::step_down(std::string_view reason) {
  weft::log(LogLevel::info, "steps down in term ", term_, ", with ", committed_, " of ",
            last_index(), " entries committed: ", reason);
  follow(std::nullopt);
}

// A leader may step down at any time. In tests it often does, before anyone has heard its news.
void Raft::stumble() {
  if (settings_.members() > 1 && weft::buggify()) step_down("buggify");
}

void Raft::put_off_election() {
  const auto timeout =
      kLeastElectionTimeout + kTimeoutForEachByte * std::max(store_.bytes(), leaders_store_bytes_);
  next_election_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(patience_ * timeout);
}

void Raft::campaign() {
  enter_term(term_ + 1);
  put_off_election();
  role_ = Role::candidate;
  vote_ = settings_.id;
  std::ranges::fill(peers_, Peer{.next = last_index() + 1});
  next_heartbeat_ = {};
  count_vote(settings_.id);
}

void Raft::handle(MemberId from, const VoteRequest& request) {
  const bool is_up_to_date = std::pair(request.last_term, request.last_index) >=
                             std::pair(term_at(last_index()), last_index());
  if (!vote_ && is_up_to_date) {
    weft::log(LogLevel::info, "votes for member ", from, " in term ", term_);
    vote_ = from;
    is_dirty_ = true;
    put_off_election();
  }
  send_after_save(from, Vote{vote_ == from});
}

void Raft::handle(MemberId from, const Vote& vote) {
  if (role_ == Role::candidate && vote.is_granted) count_vote(from);
}

void Raft::count_vote(MemberId voter) {
  peers_[voter].has_voted = true;
  if (2 * std::ranges::count(peers_, true, &Peer::has_voted) <= std::ssize(peers_)) return;
  role_ = Role::leader;
  leader_ = settings_.id;
  serial_at_last_look_ = serial_;
  put_off_election();
  // Until this commits, it cannot know what earlier leaders have.
  first_of_term_ = propose("").index;
  weft::log(LogLevel::info, "leads term ", term_, " from entry ", first_of_term_);
  stumble();
}

// The leader's side of replication.

Raft::Position Raft::propose(std::string commands) {
  append(last_index() + 1, {term_, std::move(commands)});
  return {last_index(), term_};
}

Raft::Read Raft::begin_read() {
  serial_at_last_read_ = serial_;
  return {term_, std::max(committed_, first_of_term_), serial_};
}

bool Raft::is_confirmed(Serial serial) const {
  return majority_of(&Peer::answered, UINT64_MAX) > serial;
}

void Raft::lead(bool is_heartbeat_due) {
  for (const MemberId id : others()) {
    const Peer& peer = peers_[id];
    const bool has_news = !peer.has_entries_in_flight && peer.next <= last_index();
    if (is_heartbeat_due || has_news || serial_at_last_read_ >= peer.sent) send_append(id);
  }
}

// One batch of entries is in flight at a time. If it is lost, the next heartbeat is refused.
void Raft::send_append(MemberId to) {
  Peer& peer = peers_[to];
  Append request{
      .serial = peer.sent = ++serial_, .committed = committed_, .store_bytes = store_.bytes()};
  const bool sends_entries = !peer.has_entries_in_flight && peer.next <= last_index();
  if (sends_entries && peer.next <= base_) {
    request.snapshot = take_snapshot();
    peer.next = applied_ + 1;
  }
  request.previous = std::max(peer.next - 1, base_);
  request.previous_term = term_at(request.previous);
  if (sends_entries) {
    for (std::size_t size = 0; size < settings_.bytes_in_an_append && peer.next <= last_index();
         ++peer.next)
      size += size_of(request.entries.emplace_back(entry_at(peer.next)));
    peer.has_entries_in_flight = true;
    peer.sent_entries = request.serial;
  }
  // It need not wait for our own save, since we count ourselves only after that.
  outbox_.push_back({settings_.id, to, term_, std::move(request)});
}

void Raft::handle(MemberId from, const AppendReply& reply) {
  if (!is_leader()) return;
  Peer& peer = peers_[from];
  peer.answered = std::max(peer.answered, reply.serial);
  if (reply.is_accepted) peer.matched = std::max(peer.matched, reply.index);
  if (reply.serial >= peer.sent_entries) {
    peer.has_entries_in_flight = false;
    peer.next = reply.is_accepted ? peer.matched + 1 : std::min(peer.next, reply.index + 1);
  }
  commit_what_a_majority_holds();
}

void Raft::commit_what_a_majority_holds() {
  const Index held = majority_of(&Peer::matched, saved_);
  if (held <= committed_ || !commits_by_count(held)) return;
  committed_ = held;
  stumble();
}

// The follower's side.

void Raft::handle(MemberId from, Append& request) {
  leaders_store_bytes_ = request.store_bytes;
  follow(from);
  const auto has = [this](Index index, Term term) {
    return index < base_ || (index <= last_index() && term_at(index) == term);
  };
  if (request.snapshot && !has(request.snapshot->index, request.snapshot->term)) {
    weft::log(LogLevel::info, "installs a snapshot at entry ", request.snapshot->index);
    install(*request.snapshot);
  }
  if (!has(request.previous, request.previous_term)) {
    // A conflict may go back as far as what is committed.
    const Index hint = request.previous > last_index() ? last_index() : committed_;
    return send_after_save(from, AppendReply{request.serial, false, hint});
  }
  Index index = request.previous;
  for (Entry& entry : request.entries) {
    if (!has(++index, entry.term)) append(index, std::move(entry));
  }
  committed_ = std::max(committed_, std::min(request.committed, index));
  send_after_save(from, AppendReply{request.serial, true, index});
}

}  // namespace kv
