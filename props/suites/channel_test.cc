// A channel and a mutex, with deadlines and cancels racing the hand-offs.
#include <algorithm>
#include <vector>

#include "weft/props/property.h"
#include "weft/tests/support/matchers.h"

namespace weft::suites {
namespace {

using namespace std::chrono_literals;

struct Party {
  bool sends;
  unsigned calls;
  unsigned patience;  // In microseconds; 0 is for ever.
  bool is_cancelled;

  Deadline deadline() const { return patience == 0 ? Deadline() : Deadline(patience * 1us); }
};

std::ostream& operator<<(std::ostream& out, const Party& party) {
  return out << (party.sends ? "sends " : "receives ") << party.calls << " within "
             << party.patience << (party.is_cancelled ? ", cancelled" : "");
}

}  // namespace
}  // namespace weft::suites

template <>
struct rc::Arbitrary<weft::suites::Party> {
  static Gen<weft::suites::Party> arbitrary() {
    return gen::construct<weft::suites::Party>(gen::arbitrary<bool>(), gen::element(1U, 2U, 4U),
                                               gen::element(0U, 0U, 3U, 20U),
                                               gen::element(false, false, true));
  }
};

namespace weft::suites {
namespace {

// Runs `play(party, index)` for the first few, cancels some, and calls `finish` once all have
// ended or are stuck.
template <class Play, class Finish>
void play_all(const std::vector<Party>& parties, Play play, Finish finish) {
  std::vector<Fiber<>> fibers;
  for (std::size_t i = 0; i < std::min<std::size_t>(parties.size(), 5); ++i) {
    fibers.push_back(spawn(play, parties[i], i).value());
  }
  for (std::size_t i = 0; i < fibers.size(); ++i) {
    if (parties[i].is_cancelled) fibers[i].cancel();
  }
  EXPECT_OK(sleep(1s));
  finish();
  for (const Fiber<>& fiber : fibers) EXPECT_OK(fiber.join());
}

void expect_excuse(const Party& party, std::error_code error, bool is_closed = false) {
  EXPECT_TRUE((error == Error::closed && is_closed) ||
              (error == Error::timed_out && party.patience != 0) ||
              (error == Error::cancelled && party.is_cancelled))
      << error.message();
}

void check_channel(const std::vector<Party>& parties, bool is_buffered) {
  using Item = std::pair<std::size_t, unsigned>;
  const std::size_t capacity = is_buffered ? 2 : 0;
  Channel<Item> channel(capacity);
  std::vector<Item> sent;
  std::vector<Item> received;
  std::array<int, 2> waiting{};  // Receivers and senders.
  bool is_closed = false;

  const auto play = [&](const Party& party, std::size_t index) {
    std::map<std::size_t, unsigned> next_from;
    for (unsigned call = 0; call < party.calls; ++call) {
      ++waiting[party.sends ? 1 : 0];
      const Item item{index, call};
      const Result<> was_sent = party.sends ? channel.send(item, party.deadline()) : Result<>();
      const Result<Item> got = party.sends ? item : channel.recv(party.deadline());
      --waiting[party.sends ? 1 : 0];
      if (const std::error_code error = was_sent ? error_of(got) : was_sent.error()) {
        expect_excuse(party, error, is_closed);
        continue;
      }
      (party.sends ? sent : received).push_back(*got);
      EXPECT_GE(got->second, std::exchange(next_from[got->first], got->second + 1))
          << "out of order";
    }
  };
  play_all(parties, play, [&] {
    const std::size_t queued = sent.size() - received.size();
    EXPECT_LE(queued, capacity);
    EXPECT_FALSE(waiting[0] > 0 && (queued > 0 || waiting[1] > 0))
        << "a receiver waits beside an item";
    EXPECT_FALSE(waiting[1] > 0 && queued < capacity) << "a sender waits beside room";
    is_closed = true;
    channel.close();
  });
  while (const Result<Item> left = channel.try_recv()) received.push_back(*left);
  EXPECT_THAT(received, testing::UnorderedElementsAreArray(sent));
}

void check_mutex(const std::vector<Party>& parties) {
  Mutex mutex;
  int holders = 0;
  const auto play = [&](const Party& party, std::size_t /*index*/) {
    for (unsigned call = 0; call < party.calls; ++call) {
      if (party.sends) {
        mutex.lock();
      } else if (const Result<> locked = mutex.lock_or_cancel(party.deadline()); !locked) {
        expect_excuse(party, locked.error());
        continue;
      }
      EXPECT_EQ(++holders, 1);
      yield();
      --holders;
      mutex.unlock();
    }
  };
  play_all(parties, play, [&] { const Lock lock(mutex); });
}

WEFT_PROPERTY(Channels, LoseNothing, (const std::vector<Party>& parties, bool is_buffered)) {
  check_channel(parties, is_buffered);
}

WEFT_PROPERTY(Channels, LoseNothingAtEveryAtomic,
              (const std::vector<Party>& parties, bool is_buffered), .grain = Grain::internals) {
  check_channel(parties, is_buffered);
}

WEFT_PROPERTY(Mutexes, ExcludeAndAreNeverLost, (const std::vector<Party>& parties)) {
  check_mutex(parties);
}

WEFT_PROPERTY(Mutexes, ExcludeAndAreNeverLostAtEveryAtomic, (const std::vector<Party>& parties),
              .grain = Grain::internals) {
  check_mutex(parties);
}

}  // namespace
}  // namespace weft::suites
