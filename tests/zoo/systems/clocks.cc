// Bugs that come of trusting time.
#include <stdexcept>

#include "weft/props/cluster.h"
#include "weft/tests/zoo/systems/wire.h"
#include "weft/tests/zoo/zoo.h"

namespace weft::zoo {
namespace {

using namespace std::chrono_literals;

// https://github.com/etcd-io/etcd/issues/11457
// A lease can expire while its holder stands still. Only the store can tell, by the lease's number.
struct Request {
  // NOLINTNEXTLINE(performance-enum-size): a smaller one would put padding on the wire.
  enum class Kind : int { lock, read, write, unlock } kind;
  int lease = 0;
  int value = 0;
};

class LockedCounter {
 public:
  static constexpr int kRefused = -1;

  explicit LockedCounter(Version version) : version_(version) {}
  int value() const { return value_; }

  void serve(UdpSocket& socket) {
    Encoded<Request> bytes{};
    while (const Result<Datagram> datagram = socket.recv(bytes))
      socket.send_to(encode(answer(std::bit_cast<Request>(bytes))), datagram->from).value();
  }

 private:
  int answer(const Request& request) {
    switch (request.kind) {
      case Request::Kind::lock:
        if (Clock::now() < expiry_) return kRefused;
        expiry_ = Clock::now() + 200ms;
        return ++lease_;
      case Request::Kind::read:
        return value_;
      case Request::Kind::write:
        if (version_ == Version::fixed && request.lease != lease_) return kRefused;
        return value_ = request.value;
      case Request::Kind::unlock:
        if (request.lease == lease_) expiry_ = Clock::now();
        return 0;
    }
    return kRefused;
  }

  Version version_;
  int value_ = 0;
  int lease_ = 0;
  Clock::time_point expiry_;
};

bool try_increment(UdpSocket& socket) {
  const auto ask = [&](const Request& request) {
    socket.send(encode(request)).value();
    return receive<int>(socket).value();
  };
  const int lease = ask({Request::Kind::lock});
  if (lease == LockedCounter::kRefused) return false;
  const int value = ask({Request::Kind::read});
  const int written = ask({Request::Kind::write, lease, value + 1});
  ask({Request::Kind::unlock, lease});
  return written != LockedCounter::kRefused;
}

void lease_without_fencing(Version version) {
  constexpr int kIncrements = 3;
  constexpr std::uint16_t kPort = 2379;
  LockedCounter counter(version);
  UdpSocket socket = UdpSocket::bind(Address::any(kPort)).value();
  const Address address = this_node().address(kPort);
  TaskGroup server;
  server.spawn([&] { counter.serve(socket); });

  Cluster cluster;
  for (const char* name : {"a", "b"}) {
    cluster.add(name, [&] {
      UdpSocket client = UdpSocket::bind(Address::any(0)).value();
      client.connect(address).value();
      for (int i = 0; i < kIncrements; ++i)
        while (!try_increment(client)) sleep(50ms).value();
    });
  }
  for (const Node& node : cluster.nodes()) node.join().value();
  server.cancel();
  always(counter.value() == 2 * kIncrements, "no increment is lost");
}

// https://blog.cloudflare.com/how-and-why-the-leap-second-affected-cloudflare-dns/
// A resolver favours the upstream that has been fastest, and takes its timings to be positive.
Clock::duration random_up_to(Clock::duration bound) {
  if (bound <= 0ns) throw std::invalid_argument("the bound of a random number is not positive");
  return Clock::duration(random_below(bound.count()));
}

template <class Stopwatch>
void resolve_names() {
  std::array<Clock::duration, 2> round_trips = {10ms, 10ms};
  for (int query = 0; query < 10; ++query) {
    const Clock::duration first = random_up_to(round_trips[0]);
    Clock::duration& smoothed = round_trips.at(first < random_up_to(round_trips[1]) ? 0 : 1);
    const auto start = Stopwatch::now();
    sleep(1ms + random_up_to(20ms)).value();  // For the upstream's answer.
    smoothed = (3 * smoothed + (Stopwatch::now() - start)) / 4;
  }
}

void wall_clock_steps_back(Version version) {
  if (version == Version::fixed) return resolve_names<Clock>();
  resolve_names<WallClock>();
}

const Exhibit kClocks = {
    {"lease_without_fencing", lease_without_fencing, "no increment is lost", Fault::pause},
    {"wall_clock_steps_back", wall_clock_steps_back, "is not positive", Fault::clock_step_back},
};

}  // namespace
}  // namespace weft::zoo
