// Bugs in how a runtime keeps track of descriptors.
#include <deque>
#include <map>
#include <optional>

#include "weft/runtime/fiber.h"
#include "weft/runtime/io.h"
#include "weft/tests/zoo/zoo.h"

namespace weft::zoo {
namespace {

using namespace std::chrono_literals;

// https://github.com/tokio-rs/tokio-uring/issues/129
// https://github.com/tokio-rs/tokio/issues/7979
// https://github.com/monoio-rs/monoio/pull/318
// A completion carries a bare number, which nothing closes if the completion is thrown away.
struct Ring {
  Fiber<std::optional<int>> submit_accept() {
    const auto accept = [this]() -> std::optional<int> {
      Result<TcpStream> stream = listener.accept();
      if (!stream) return std::nullopt;
      open.emplace(++last_descriptor, std::move(*stream));
      return last_descriptor;
    };
    return spawn(accept).value();
  }

  TcpListener listener = TcpListener::listen(Address::loopback()).value();
  std::map<int, TcpStream> open;
  int last_descriptor = 0;
};

std::optional<int> accept_within(Ring& ring, Clock::duration limit, Version version) {
  const auto operation = ring.submit_accept();
  if (const auto completion = operation.join(limit)) return *completion;
  operation.cancel();
  const std::optional<int> despite_cancel = operation.join().value();
  if (version == Version::fixed && despite_cancel) ring.open.erase(*despite_cancel);
  return std::nullopt;
}

void cancelled_accept_leaks(Version version) {
  constexpr int kClients = 4;
  Ring ring;
  const Address address = ring.listener.local_address().value();
  TaskGroup clients;
  for (int i = 0; i < kClients; ++i) {
    clients.spawn([&] {
      sleep(1ms * random_below(20)).value();
      TcpStream::connect(address).value();
    });
  }
  for (int i = 0; i < 2 * kClients; ++i)
    if (const std::optional<int> accepted = accept_within(ring, 3ms, version))
      ring.open.erase(*accepted);
  always(ring.open.empty(), "no descriptor is left open");
}

// https://github.com/golang/go/issues/59545
// Closing withdraws the events that the kernel still has, but not one that has been fetched.
class Poller {
 public:
  struct Handle {
    std::size_t slot;
    int generation;
    bool operator==(const Handle&) const = default;
  };

  explicit Poller(Version version) : version_(version) {}

  Handle open() {
    const Lock guard(mutex_);
    std::size_t slot = 0;
    while (slot < records_.size() && records_[slot].is_open) ++slot;
    if (slot == records_.size()) records_.emplace_back();
    records_[slot] = {.generation = records_[slot].generation + 1, .is_open = true};
    return {slot, records_[slot].generation};
  }

  void close(Handle handle) {
    const Lock guard(mutex_);
    std::erase(errors_, handle);
    records_[handle.slot].is_open = false;
  }

  void raise_error(Handle handle) {
    const Lock guard(mutex_);
    errors_.push_back(handle);
    has_errors_.notify_one();
  }

  bool has_error(Handle handle) {
    const Lock guard(mutex_);
    return records_[handle.slot].has_error;
  }

  void run() {
    while (const std::optional<Handle> event = fetch()) {
      const Lock guard(mutex_);
      Record& record = records_[event->slot];
      if (version_ == Version::buggy || record.generation == event->generation)
        record.has_error = true;
    }
  }

 private:
  struct Record {
    int generation = 0;
    bool is_open = false;
    bool has_error = false;
  };

  std::optional<Handle> fetch() {
    Lock guard(mutex_);
    if (!has_errors_.wait(guard, [this] { return !errors_.empty(); })) return std::nullopt;
    const Handle event = errors_.front();
    errors_.pop_front();
    return event;
  }

  Version version_;
  Mutex mutex_;
  ConditionVariable has_errors_;
  std::vector<Record> records_;
  std::deque<Handle> errors_;
};

void reused_handle(Version version) {
  Poller poller(version);
  TaskGroup polling;
  polling.spawn([&] { poller.run(); });
  for (int i = 0; i < 6; ++i) {
    const Poller::Handle connection = poller.open();
    const bool is_broken = random_below(2) == 0;
    if (is_broken) poller.raise_error(connection);
    always(!poller.has_error(connection) || is_broken, "a sound connection has no error");
    poller.close(connection);
  }
  polling.cancel();
}

const Exhibit kDescriptors = {
    {"cancelled_accept_leaks", cancelled_accept_leaks, "no descriptor is left open"},
    {"reused_handle", reused_handle, "a sound connection has no error"},
};

}  // namespace
}  // namespace weft::zoo
