// Bugs in Raft, each a flaw in one small replicated register.
#include <algorithm>
#include <deque>
#include <map>

#include "weft/props/cluster.h"
#include "weft/props/history.h"
#include "weft/tests/zoo/systems/wire.h"
#include "weft/tests/zoo/zoo.h"

namespace weft::zoo {
namespace {

using namespace std::chrono_literals;

enum class Flaw : std::uint8_t {
  none,
  // https://github.com/etcd-io/etcd/issues/741
  // A leader answers reads without asking whether it still leads.
  local_reads,
  // https://github.com/etcd-io/etcd/issues/20418
  // https://github.com/etcd-io/etcd/pull/21399
  // https://github.com/antflydb/antfly/pull/599
  // It asks, but a retry keeps its id, so a late reply confirms reads that came after it was sent.
  reused_confirmation,
  // https://github.com/logcabin/logcabin/issues/44
  // https://github.com/canonical/raft/issues/220
  // https://github.com/bakwc/PySyncObj/issues/169
  // It commits an entry of an earlier term because a majority has it: figure 8 of the Raft paper.
  commits_earlier_terms,
  // https://github.com/etcd-io/etcd/issues/10000
  // A vote for another is sent at once, and synced only with the next entry. The report shows a
  // forgotten vote, but not its cause.
  unsynced_vote,
};

constexpr std::size_t kMostPending = 4;  // Reads, and writes, of a leader.
// With three, a server and any one peer are a majority.
constexpr int kServers = 3;
constexpr int kNobody = -1;
constexpr std::uint16_t kPort = 2380;
constexpr const char* kOneLeader = "a term has one leader";
constexpr const char* kCommitsLast = "a committed entry never changes";

struct Pace {
  Clock::duration heartbeat;
  Clock::duration election_timeout;  // At least. Up to a heartbeat is added at random.
  unsigned heartbeats_per_write;
};
constexpr Pace kBusy = {20ms, 30ms, 2};
// Leaders change often, as figure 8 needs.
constexpr Pace kRestless = {20ms, 20ms, 2};
// A server can restart within one term, and a vote may wait long for the next entry.
constexpr Pace kQuiet = {2s, 3s, 10};

struct Register {
  using Input = std::optional<int>;  // What to write, or nothing for a read.
  using Output = int;
  int apply(Input written) { return value = written.value_or(value); }
  bool operator==(const Register&) const = default;

  int value = 0;
};
using Operation = History<Register>::Operation;

struct Entry {
  int term = 0;
  int value = 0;
  bool operator==(const Entry&) const = default;
};

// It fits a sector, so it is saved whole or not at all.
struct Durable {
  int term = 0;
  int vote = 0;  // Nobody stands in term 0, so a blank disk is a valid state.
  int last = 0;
  std::array<Entry, 60> log{};  // From 1.
  bool operator==(const Durable&) const = default;
};

struct Message {
  // NOLINTNEXTLINE(performance-enum-size): a smaller one would put padding on the wire.
  enum class Kind : int { canvass, vote, append, accept, reject } kind;
  int index = 0;  // The sender's last entry, the one before `entry`, or where to go on from.
  int index_term = 0;
  Entry entry;  // Of term 0 if there is none.
  int confirmation = 0;
  int from = 0;
  int term = 0;
};

// What the test sees of all servers.
struct Witness {
  History<Register> history;
  std::map<int, int> leaders;      // By term.
  std::map<int, Entry> committed;  // By index.
  int last_value = 0;
};

class Server {
 public:
  Server(int id, const Cluster& cluster, Witness& witness, Flaw flaw, Pace pace)
      : id_(id), cluster_(cluster), witness_(witness), flaw_(flaw), pace_(pace) {
    Encoded<Durable> bytes{};
    file_.read_at(bytes, 0).value();
    state_ = saved_ = std::bit_cast<Durable>(bytes);
  }

  void run() {
    postpone_election();
    while (true) {
      if (Clock::now() < alarm_) {
        if (const Result<Message> message = receive<Message>(socket_, alarm_)) handle(*message);
      } else if (reign_) {
        lead();
      } else {
        stand_for_election();
      }
      save();
    }
  }

 private:
  using enum Message::Kind;

  struct Read {
    Operation operation;
    int confirmation;  // A reply with this id, or a later one, shows that the read is not stale.
  };

  // What a leader knows, and forgets when it steps down.
  struct Reign {
    std::array<int, kServers> agreed{};  // The last index that each peer is thought to share.
    int commit = 0;
    int confirmation = 0;
    std::map<int, Operation> writes;  // By index.
    std::deque<Read> reads;
  };

  int term_at(int index) const { return state_.log.at(index).term; }

  void save() {
    if (state_ == saved_) return;
    file_.write_at(encode(state_), 0).value();
    const bool must_sync =
        flaw_ != Flaw::unsynced_vote || state_.log != saved_.log || state_.vote == id_;
    if (must_sync) file_.sync_data().value();
    saved_ = state_;
  }

  void send(int to, Message message) {
    save();
    message.from = id_;
    message.term = state_.term;
    socket_.send_to(encode(message), cluster_.nodes()[to].address(kPort)).value();
  }

  std::array<int, 2> peers() const { return {(id_ + 1) % kServers, (id_ + 2) % kServers}; }

  void postpone_election() {
    alarm_ = Clock::now() + pace_.election_timeout + 1ms * random_below(pace_.heartbeat / 1ms);
  }

  void stand_for_election() {
    candidacy_ = ++state_.term;
    state_.vote = id_;
    for (const int peer : peers()) send(peer, {canvass, state_.last, term_at(state_.last)});
    postpone_election();
  }

  void handle(const Message& message) {
    if (message.term > state_.term) {
      state_.term = message.term;
      state_.vote = kNobody;
      if (std::exchange(reign_, std::nullopt)) postpone_election();
    }
    if (message.term < state_.term) {
      if (message.kind == append) send(message.from, {reject});  // It tells of the new term.
      return;
    }
    switch (message.kind) {
      case canvass:
        return consider_vote(message);
      case vote:
        return take_office();
      case append:
        return follow(message);
      case accept:
      case reject:
        if (reign_) hear_follower(message);
    }
  }

  void consider_vote(const Message& request) {
    const bool is_behind =
        std::pair(request.index_term, request.index) < std::pair(term_at(state_.last), state_.last);
    if (is_behind || state_.vote != kNobody) return;
    state_.vote = request.from;
    send(request.from, {vote});
    postpone_election();
  }

  void take_office() {
    if (reign_ || state_.term != candidacy_) return;
    always(witness_.leaders.emplace(state_.term, id_).first->second == id_, kOneLeader);
    reign_ = Reign{};
    reign_->agreed.fill(state_.last);
    lead();
  }

  void follow(const Message& request) {
    postpone_election();
    int index = request.index;
    if (index > state_.last || term_at(index) != request.index_term)
      return send(request.from, {reject, std::min(index - 1, state_.last)});
    if (request.entry.term != 0) {
      ++index;
      if (index > state_.last || term_at(index) != request.entry.term) {
        state_.log.at(index) = request.entry;
        state_.last = index;
      }
    }
    send(request.from, {.kind = accept, .index = index, .confirmation = request.confirmation});
  }

  // Each server has clients of its own. Their writes are batched until the next heartbeat.
  void lead() {
    alarm_ = Clock::now() + pace_.heartbeat;
    begin_read();
    for (const int peer : peers()) replicate(peer);
    if (random_below(pace_.heartbeats_per_write) == 0) begin_write();
  }

  void replicate(int peer) {
    const int index = reign_->agreed.at(peer);
    const Entry entry = index < state_.last ? state_.log.at(index + 1) : Entry{};
    send(peer, {append, index, term_at(index), entry, reign_->confirmation});
  }

  void begin_write() {
    if (state_.last + 1 == std::ssize(state_.log) || reign_->writes.size() == kMostPending) return;
    const int value = ++witness_.last_value;
    state_.log.at(++state_.last) = {state_.term, value};
    reign_->writes.emplace(state_.last, witness_.history.call(value));
  }

  void begin_read() {
    // Until it has committed in its own term, a leader does not know what others have committed.
    if (term_at(reign_->commit) != state_.term || reign_->reads.size() == kMostPending) return;
    const Operation read = witness_.history.call(std::nullopt);
    if (flaw_ == Flaw::local_reads) return read.returned(state_.log.at(reign_->commit).value);
    const bool is_retry = !reign_->reads.empty();
    if (flaw_ != Flaw::reused_confirmation || !is_retry) ++reign_->confirmation;
    reign_->reads.push_back({read, reign_->confirmation});
  }

  void hear_follower(const Message& reply) {
    reign_->agreed.at(reply.from) = reply.index;
    if (reply.kind == reject) return replicate(reply.from);
    if (term_at(reply.index) == state_.term || flaw_ == Flaw::commits_earlier_terms)
      commit_up_to(reply.index);
    std::deque<Read>& reads = reign_->reads;
    for (; !reads.empty() && reads.front().confirmation <= reply.confirmation; reads.pop_front())
      reads.front().operation.returned(state_.log.at(reign_->commit).value);
  }

  void commit_up_to(int last) {
    while (reign_->commit < last) {
      const int index = ++reign_->commit;
      const Entry entry = state_.log.at(index);
      always(witness_.committed.emplace(index, entry).first->second == entry, kCommitsLast);
      if (const auto write = reign_->writes.extract(index)) write.mapped().returned(entry.value);
    }
  }

  int id_;
  const Cluster& cluster_;
  Witness& witness_;
  Flaw flaw_;
  Pace pace_;
  UdpSocket socket_ = UdpSocket::bind(Address::any(kPort)).value();
  File file_ = File::open("state", {.write = true}).value();
  Durable state_;
  Durable saved_;
  int candidacy_ = 0;  // The last term for which this process stood.
  std::optional<Reign> reign_;
  Clock::time_point alarm_;
};

std::function<void(Version)> raft_with(Flaw flaw, Pace pace) {
  return [flaw, pace](Version version) {
    Witness witness;
    {
      Cluster cluster;
      const std::string blank(sizeof(Durable), '\0');
      for (int id = 0; id < kServers; ++id) {
        cluster.add({.name = "server" + std::to_string(id), .files = {{"state", blank}}}, [&, id] {
          Server(id, cluster, witness, version == Version::buggy ? flaw : Flaw::none, pace).run();
        });
      }
      sleep(40 * pace.heartbeat).value();
      heal();
      sleep(6 * pace.heartbeat).value();
    }
    witness.history.expect_linearizable();
  };
}

const Exhibit kRaft = {
    {"stale_read", raft_with(Flaw::local_reads, kBusy), "is not linearizable",
     Fault::partition | Fault::pause},
    {"read_confirmation_reused", raft_with(Flaw::reused_confirmation, kBusy), "is not linearizable",
     Fault::pause},
    {"raft_figure_8", raft_with(Flaw::commits_earlier_terms, kRestless), kCommitsLast,
     Fault::partition | Fault::kill | Fault::packet_loss},
    {"vote_forgotten", raft_with(Flaw::unsynced_vote, kQuiet), kOneLeader, Fault::power_loss},
};

}  // namespace
}  // namespace weft::zoo
