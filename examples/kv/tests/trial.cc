#include "weft/examples/kv/tests/trial.h"

#include "weft/examples/kv/tests/client.h"
#include "weft/props/history.h"

namespace kv {
namespace {

using namespace std::chrono_literals;
using History = weft::History<Model>;

class Session {
 public:
  Session(const weft::Cluster& cluster, History& history) : history_(history) {
    for (const weft::Node& node : cluster.nodes()) clients_.emplace_back(node);
  }

  // Returns whether it was answered. A command that was refused is tried again elsewhere.
  bool perform(const Command& command, std::size_t member = 0) {
    constexpr std::size_t kRounds = 5;
    for (std::size_t round = 0; round < kRounds; ++round, weft::sleep(200ms).value()) {
      for (std::size_t i = 0; i < clients_.size(); ++i) {
        const Outcome outcome = ask(member + i, command);
        if (outcome == Outcome::refused) continue;
        // Any other member that thinks it leads must show a write at once.
        for (std::size_t other = 1; command[0] != "GET" && other < clients_.size(); ++other)
          ask(member + i + other, {"GET", command[1]});
        return outcome == Outcome::answered;
      }
    }
    return false;
  }

 private:
  enum class Outcome : std::uint8_t { answered, refused, unknown };

  Outcome ask(std::size_t member, const Command& command) {
    Client& client = clients_[member %= clients_.size()];
    if (!client.connect()) return Outcome::refused;
    const History::Operation operation = history_.call(command);
    const std::string reply = client.ask(command).value_or("-UNCERTAIN");
    if (!reply.starts_with("-UNCERTAIN") && !reply.starts_with("-NOTLEADER")) {
      weft::log(weft::LogLevel::info, fmt::format("{:.12} on m{}: {:?}", fmt::join(command, " "),
                                                  member, reply.substr(0, 12)));
      return operation.returned(reply), Outcome::answered;
    }
    if (reply.starts_with("-UNCERTAIN") && command[0] != "GET") return Outcome::unknown;

    return operation.withdraw(), Outcome::refused;
  }

  History& history_;
  std::vector<Client> clients_;
};

void add_members(weft::Cluster& cluster, std::size_t count, Sightings& seen,
                 void (*entry)(const Settings&, Sightings&)) {
  // So small that there are snapshots all the time.
  Settings settings{.address = weft::Address::any(kClientPort),
                    .directory = "data",
                    .least_log_growth = 2000,
                    .spare_bytes = 100,
                    .bytes_in_an_append = weft::random_below(2) == 0 ? 1U : 300U};
  for (MemberId id = 0; count > 1 && id < count; ++id)
    settings.peers.push_back(fmt::format("m{}:7000", id));
  for (; settings.id < count; ++settings.id) {
    cluster.add({.name = fmt::format("m{}", settings.id), .workers = 1, .restarts_on_exit = true},
                [settings, entry, &seen] {
                  try {
                    entry(settings, seen);
                  } catch (const std::system_error& error) {
                    weft::log(weft::LogLevel::error, "stops: ", error.what());
                  }
                });
  }
}

}  // namespace

void WatchedRaft::receive(Message message) {
  const auto* request = std::get_if<Append>(&message.body);
  seen_.has_sent_a_snapshot |= request != nullptr && request->snapshot && message.term >= term();
  Raft::receive(std::move(message));
}

std::vector<Message> WatchedRaft::take_messages() {
  if (is_leader())
    weft::always(seen_.leaders.emplace(term(), id_).first->second == id_, "a term has one leader");
  std::vector<Message> messages = Raft::take_messages();
  for (const Message& message : messages) {
    const auto* vote = std::get_if<Vote>(&message.body);
    const bool stands = std::holds_alternative<VoteRequest>(message.body);
    if (!stands && (vote == nullptr || !vote->is_granted)) continue;
    const MemberId choice = stands ? id_ : message.to;
    weft::always(seen_.votes.emplace(std::pair(message.term, id_), choice).first->second == choice,
                 "a member votes once in a term");
  }
  return messages;
}

void WatchedRaft::execute(Index index, const Entry& entry, std::string& out) {
  weft::always(seen_.committed.emplace(index, entry).first->second == entry,
               "all members commit the same entries");
  seen_.applied[id_] = index;
  Raft::execute(index, entry, out);
}

LogFile::Recovered WatchedLog::recover() {
  Recovered recovered = LogFile::recover();
  seen_.has_recovered_a_torn_tail |= recovered.torn_bytes != 0;
  return recovered;
}

Sightings run_trial(std::size_t members, const std::vector<Step>& steps, bool has_blackout,
                    void (*entry)(const Settings&, Sightings&)) {
  Sightings seen;
  History history;
  weft::Cluster cluster;
  add_members(cluster, members, seen, entry);

  weft::TaskGroup clients;
  for (int client = 0; client < kClients; ++client) {
    clients.spawn({.name = fmt::format("client{}", client)}, [&, client] {
      Session session(cluster, history);
      for (const Step& step : steps) {
        if (step.client != client) continue;
        weft::sleep(std::chrono::milliseconds(step.pause_ms)).value();
        session.perform(step.command, step.member);
      }
    });
  }
  clients.join();

  weft::heal();
  for (const weft::Node& node : has_blackout ? cluster.nodes() : weft::Cluster::Nodes())
    node.cut_power();
  if (has_blackout) weft::heal();
  Session session(cluster, history);
  for (const char* key : {"a", "b"})
    weft::expect_within(30s, [&] { return session.perform({"GET", key}); });
  history.expect_linearizable();

  const Index last = seen.committed.rbegin()->first;
  weft::expect_within(30s, [&] {
    session.perform({"SET", "c", "1"});
    weft::sleep(100ms).value();
    return std::ranges::count_if(seen.applied, [&](const auto& each) {
             return each.second > last;
           }) == std::ssize(cluster.nodes());
  });
  for (const weft::Node& node : cluster.nodes()) {
    node.signal(SIGTERM);
    weft::always(node.join(10s).has_value(), "a member ends at SIGTERM");
  }
  return seen;
}

}  // namespace kv
